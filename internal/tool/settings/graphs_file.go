package settings

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script/javascript"
)

// partnerReader reads the keys of a partner, and those that a binding has besides.
type partnerReader func(name, n node, own readers) error

func (g *Graphs) readers(partner partnerReader) readers {
	each := func(read func(key, value node) error) func(node) error {
		return func(n node) error { return n.eachKey(read) }
	}
	return readers{
		"bindings": each(func(class, n node) error { return g.readBinding(class, n, partner) }),
		"users":    each(g.readUser), "groups": each(g.readGroup), "objects": each(g.readObject), "calendar": g.readCalendar,
	}
}

// readBinding leaves a class whose entry is empty unbound, so that a template can be filled in bit by bit.
func (g *Graphs) readBinding(class, n node, partner partnerReader) error {
	var text, wait string
	readScript := func(n node) (err error) {
		text, err = n.text()
		if err == nil && n.key == "file" {
			text, err = n.scriptFile(text)
		}
		if err != nil {
			return err
		}
		if _, err := javascript.Compile(text); err != nil {
			return n.errorf("of %s is not valid JavaScript: %w", class.key, err)
		}
		return nil
	}
	own := readers{"script": readScript, "file": readScript, "wait": scalar(parsed(&wait, oneOf("true", "false")).Set)}
	kinds := slices.DeleteFunc([]string{"script", "file", "address"}, func(key string) bool { return !n.has(key) })
	if len(kinds) > 1 {
		return class.errorf("has both %s and %s; give one", kinds[0], kinds[1])
	}
	delete(g.scripts, class.key)
	delete(g.remote, class.key)
	delete(g.waiting, class.key)
	var err error
	if n.has("address") {
		g.remote[class.key] = true
		err = partner(class, n, own)
	} else {
		own["address"] = nil // An error lists it among the keys.
		err = n.fields(own)
	}
	if wait == "true" {
		g.waiting[class.key] = true
		if len(kinds) == 0 {
			text = "// It only waits."
		}
	}
	if text != "" {
		g.scripts[class.key] = text
	}
	return err
}

func (n node) scriptFile(name string) (string, error) {
	data, err := os.ReadFile(n.resolvePath(name))
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil && len(data) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", n.errorf("cannot be read: %w", err)
	}
	return string(data), nil
}

// readUser takes groups as a list, or as a mapping to the user's role in each.
func (g *Graphs) readUser(name, n node) error {
	user := host.User{Groups: map[string]string{}}
	readGroups := func(n node) error {
		if !n.isMapping() {
			return n.eachItem(scalar(func(group string) error {
				user.Groups[group] = ""
				return nil
			}))
		}
		return n.eachKey(func(group, role node) (err error) {
			user.Groups[group.key] = ""
			if !role.isNull() {
				user.Groups[group.key], err = role.text()
			}
			return err
		})
	}
	err := n.fields(readers{"email": into(&user.Email, node.text), "groups": readGroups})
	g.users[name.key] = user
	return err
}

func (g *Graphs) readGroup(name, n node) error {
	var kind string
	err := n.fields(readers{"type": into(&kind, node.text)})
	g.groupTypes[name.key] = kind
	return err
}

func (g *Graphs) readObject(name, n node) (err error) {
	var value any
	err = n.Decode(&value)
	if err == nil {
		g.objects[name.key], err = json.Marshal(value)
	}
	if err != nil {
		return n.errorf("must be what JSON can hold: its keys are text, and its numbers finite")
	}
	return nil
}

func (g *Graphs) readCalendar(n node) error {
	c := calendar.Settings{Hours: map[string]string{}}
	err := n.fields(readers{
		"zone": scalar(func(name string) (err error) {
			c.Zone, err = time.LoadLocation(name)
			if err != nil {
				return errors.New("must be the name of a time zone, such as Europe/Berlin")
			}
			return nil
		}),
		"hours": func(n node) error {
			return n.eachKey(func(day, hours node) (err error) {
				c.Hours[day.key], err = hours.text()
				return err
			})
		},
		"holidays": appending(&c.Holidays, asWritten),
	})
	if err != nil {
		return err
	}
	if _, err := calendar.New(c); err != nil {
		return n.errorf("is wrong: %w", err)
	}
	g.calendar = c
	return nil
}
