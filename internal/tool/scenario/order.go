package scenario

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Order is the choices at which a play does not take the usual option, the earliest first.
type Order []Deviation

// Deviation is the option that a play takes at one of its choices, which count from 0.
type Deviation struct{ Choice, Option int }

// usualOrder is the text of the Order without deviations.
const usualOrder = "usual"

var deviationForm = regexp.MustCompile(`^(\d{1,9}):([1-9]\d{0,8})$`)

// ParseOrder reads what Order.String has printed.
func ParseOrder(text string) (*Order, error) {
	order := Order{}
	if text == usualOrder {
		return &order, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		var d Deviation
		parts := deviationForm.FindStringSubmatch(item)
		if parts != nil {
			d.Choice, _ = strconv.Atoi(parts[1]) // Nine digits always fit.
			d.Option, _ = strconv.Atoi(parts[2])
		}
		if parts == nil || (len(order) > 0 && d.Choice <= order[len(order)-1].Choice) {
			return nil, fmt.Errorf("%q is no order; copy one that explore has printed, such as 3:1,7:2", text)
		}
		order = append(order, d)
	}
	return &order, nil
}

func (o Order) String() string {
	if len(o) == 0 {
		return usualOrder
	}
	var items []string
	for _, d := range o {
		items = append(items, fmt.Sprintf("%d:%d", d.Choice, d.Option))
	}
	return strings.Join(items, ",")
}

var errOrderMisfit = errors.New("the order does not fit; it holds only for the same files, flags and version of bpelrun, so run explore again")

// replay is the Guide that follows an Order.
type replay struct {
	left    Order
	choices int
}

func (*replay) NoteUndone() {}

func (r *replay) Choose(c Choice) (option int, err error) {
	if len(r.left) > 0 && r.left[0].Choice == r.choices {
		option, r.left = r.left[0].Option, r.left[1:]
	}
	r.choices++
	if option >= c.Options {
		return 0, errOrderMisfit
	}
	return option, nil
}
