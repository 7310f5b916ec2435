package svg

import "unicode"

// The widths of the characters from the space to the tilde, in hundredths of the font's size and rounded up. Helvetica,
// Arial and Liberation Sans all have these.
var (
	regularWidths = [...]int{
		28, 28, 36, 56, 56, 89, 67, 20, 34, 34, 39, 59, 28, 34, 28, 28, // space to /
		56, 56, 56, 56, 56, 56, 56, 56, 56, 56, 28, 28, 59, 59, 59, 56, // 0 to ?
		102, 67, 67, 73, 73, 67, 62, 78, 73, 28, 50, 67, 56, 84, 73, 78, // @ to O
		67, 78, 73, 67, 62, 73, 67, 95, 67, 67, 62, 28, 28, 28, 47, 56, // P to _
		34, 56, 56, 50, 56, 56, 28, 56, 56, 23, 23, 50, 23, 84, 56, 56, // ` to o
		56, 56, 34, 50, 28, 56, 50, 73, 50, 50, 50, 34, 26, 34, 59, // p to ~
	}
	boldWidths = [...]int{
		28, 34, 48, 56, 56, 89, 73, 24, 34, 34, 39, 59, 28, 34, 28, 28,
		56, 56, 56, 56, 56, 56, 56, 56, 56, 56, 34, 34, 59, 59, 59, 62,
		98, 73, 73, 73, 73, 67, 62, 78, 73, 28, 56, 73, 62, 84, 73, 78,
		67, 78, 73, 67, 62, 73, 67, 95, 67, 67, 62, 34, 28, 34, 59, 56,
		34, 56, 62, 56, 62, 56, 34, 62, 62, 28, 28, 56, 28, 89, 62, 62,
		62, 62, 39, 56, 34, 62, 56, 78, 56, 56, 50, 39, 28, 39, 59,
	}
)

// Width estimates the width of a text, on the wide side, since only the viewer has the font.
func (f Font) Width(text string) int {
	total := 0
	for _, r := range text {
		total += f.advance(r)
	}
	return (total + 99) / 100
}

// advance is in hundredths of a pixel.
func (f Font) advance(r rune) int {
	const firstEastAsian = 0x1100 // Symbols and the ellipsis also come after it.
	isASCII := ' ' <= r && r <= '~'
	switch {
	case isASCII && f.Bold:
		return boldWidths[r-' '] * f.Size
	case isASCII:
		return regularWidths[r-' '] * f.Size
	case r >= firstEastAsian:
		return 105 * f.Size
	case unicode.IsUpper(r):
		return 86 * f.Size
	}
	return 68 * f.Size
}
