package starter

import (
	"encoding/xml"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// processName joins the words of a folder's name, so that my-order becomes MyOrder.
func processName(folderName string) (string, error) {
	separatesWords := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	var letters []rune
	// Some systems write Ü as two characters in the name of a file, and nobody types it so.
	for _, word := range strings.FieldsFunc(norm.NFC.String(folderName), separatesWords) {
		first := len(letters)
		letters = append(letters, []rune(word)...)
		letters[first] = unicode.ToUpper(letters[first])
	}
	if len(letters) == 0 {
		return "", fmt.Errorf("the process is named after its folder, and %q has no letter or digit; choose a name such as my-order", folderName)
	}
	for _, letter := range letters {
		if !isXMLName("a" + string(letter)) {
			return "", fmt.Errorf("the process is named after its folder, and XML allows no %q in a name; choose a name without it", letter)
		}
	}
	name := string(letters)
	if !isXMLName(name) { // It begins with a digit.
		name = "Process" + name
	}
	return name, nil
}

func isXMLName(name string) bool {
	return xml.Unmarshal([]byte("<"+name+"/>"), new(struct{})) == nil
}
