package javacode

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/javapattern"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
)

// This file has String.format and SimpleDateFormat, in the English of the United States.

const (
	formatFunction  = "java.lang.String.format"
	dateFormatClass = "java.text.SimpleDateFormat"
	// maxFormatArguments counts the format too.
	maxFormatArguments = 16
)

// specifier has flags, a width, a precision and a conversion. The last alternative takes those that are not supported.
var specifier = regexp.MustCompile(`%(?:([-0,]*)([1-9]\d{0,2})?(?:\.(\d{1,2}))?([sdf])|[%n]|)`)

func checkFormat(format string) error {
	for _, found := range specifier.FindAllStringSubmatch(format, -1) {
		if found[0] == "%" || found[3] != "" && found[4] != "f" {
			return fmt.Errorf("the format %.60q has more than %%s, %%d, %%f and %%n", format)
		}
	}
	return nil
}

// checkFormats returns the error of the first format or date pattern that stands in the source and is not supported.
func checkFormats(calls []script.PlatformCall) error {
	for _, call := range calls {
		var err error
		switch {
		case call.Name == formatFunction && call.HasFloat:
			err = errors.New("a format is given a float; cast that to double")
		case len(call.Literals) == 0 || call.Literals[0] == nil:
		case call.Name == formatFunction:
			err = checkFormat(*call.Literals[0])
		case call.Name == dateFormatClass+".new":
			err = javapattern.WriteDate(time.Time{}, *call.Literals[0], func(string) {})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func formatString(account *cost.Account, args []script.Value) script.Value {
	format, left := StringOf(args[0]), args[1:]
	account.Parse(len(format))
	account.Hold(len(format) + specifierSize*strings.Count(format, "%"))
	if err := checkFormat(format); err != nil {
		script.Fail(err)
	}
	if len(left) == 1 && left[0].Kind() == script.KindList {
		script.Fail(errors.New("a format cannot tell a list from an array of its arguments"))
	}
	return script.String(specifier.ReplaceAllStringFunc(format, func(written string) string {
		switch {
		case written == "%%":
			return "%"
		case written == "%n":
			return "\n"
		case len(left) == 0:
			Throw("IllegalArgumentException", "Format specifier '%s'", written)
		}
		text := formatValue(specifier.FindStringSubmatch(written), left[0])
		account.Hold(len(text))
		left = left[1:]
		return text
	}))
}

// specifierSize is about the memory of one match of specifier.
const specifierSize = 200

func formatValue(parts []string, v script.Value) string {
	flags, conversion := parts[1], parts[4]
	text := v.String()
	if conversion != "s" && !v.IsNull() {
		text = formatNumber(v, conversion, parts[3])
		if strings.Contains(flags, ",") {
			text = inGroups(text)
		}
	}
	width, _ := strconv.Atoi(parts[2])
	if width == 0 {
		return text
	}
	missing := max(width-len(utf16.Encode([]rune(text))), 0)
	switch {
	case strings.Contains(flags, "-"):
		return text + strings.Repeat(" ", missing)
	case strings.Contains(flags, "0") && !v.IsNull():
		digits := strings.TrimPrefix(text, "-")
		return strings.TrimSuffix(text, digits) + strings.Repeat("0", missing) + digits
	}
	return strings.Repeat(" ", missing) + text
}

func formatNumber(v script.Value, conversion, precision string) string {
	n, isBig := v.Object().(*bigNumber)
	isInteger := v.Kind() == script.KindInt || isBig && n.isInteger
	isFraction := v.Kind() == script.KindDecimal || isBig && !n.isInteger
	text := v.String()
	switch {
	case conversion == "d" && !isInteger || conversion == "f" && !isFraction:
		Throw("IllegalArgumentException", "%%%s cannot format %.60s", conversion, text)
	case isInteger || !bigNumberForm.MatchString(text): // It may be NaN or Infinity.
		return text
	}
	scale, err := strconv.Atoi(precision)
	if err != nil {
		scale = 6
	}
	digits := strings.TrimPrefix(text, "-")
	return strings.TrimSuffix(text, digits) + readBigNumber(digits).value.FloatString(scale) // Both round halves up.
}

// inGroups puts commas between the thousands of a number.
func inGroups(number string) string {
	first := strings.IndexAny(number, "0123456789")
	whole, _, _ := strings.Cut(number, ".")
	for at := len(whole) - 3; first >= 0 && at > first; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}

// dateFormat is a SimpleDateFormat.
type dateFormat struct {
	NoFields
	account *cost.Account
	pattern string
}

func newDateFormat(account *cost.Account, args []script.Value) script.Value {
	return script.Host(&dateFormat{account: account, pattern: StringOf(args[0])})
}

func (*dateFormat) String() string { return dateFormatClass }

func (*dateFormat) InstanceOf(class string) bool { return strings.HasSuffix(class, "DateFormat") }

func (f *dateFormat) Call(method string, args []script.Value) (script.Value, error) {
	if Signature(method, args) != "format/1" {
		return script.Value{}, script.ErrNoMember
	}
	if args[0].Kind() == script.KindInt {
		return script.Value{}, errors.New("SimpleDateFormat takes a Date here, and not its milliseconds")
	}
	if args[0].Kind() != script.KindDate {
		Throw("IllegalArgumentException", "Cannot format given Object as a Date")
	}
	at, _ := args[0].Time()
	f.account.Parse(len(f.pattern))
	var text strings.Builder
	err := javapattern.WriteDate(at, f.pattern, func(piece string) {
		f.account.Hold(2 * len(piece))
		text.WriteString(piece)
	})
	return script.String(text.String()), err
}
