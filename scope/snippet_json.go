package scope

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Scripts and partners that stand for code see variables as JSON.

const jsonNull = "null"

func (w *workspace) runScript(script host.SnippetScript) (xpath.Value, error) {
	links := map[string]bool{}
	for _, l := range w.code.Links {
		links[l.Name] = w.LinkIsTrue(l)
	}
	reply, result, err := script(host.ScriptInput{
		Names: slices.Sorted(maps.Keys(w.code.Visible)), Value: w.valueAsJSON, Links: links,
		Now: w.run.in.Now, Print: w.Log, Budget: w.run.in.Budget,
	})
	if err != nil {
		return nil, fmt.Errorf("the script for %s: %w", w.code.Name, err)
	}
	if err := w.apply(reply); err != nil || !w.code.IsExpression() {
		return nil, err
	}
	return w.resultFromJSON(result)
}

func (w *workspace) resultFromJSON(text json.RawMessage) (xpath.Value, error) {
	body, err := w.run.process.ShapeOf(w.resultVariable()).FromJSON(text)
	if err != nil {
		return nil, fmt.Errorf("the script for %s must end in a value of the type %s: %w", w.code.Name, w.code.Result.Name.Local, err)
	}
	return scalar(w.code.Result, xmltree.Text(body[0])), nil
}

// resultVariable describes the value of an expression. Java can name no variable that is called so.
func (w *workspace) resultVariable() *model.Variable {
	return &model.Variable{Declaration: model.Declaration{Name: resultName}, Type: w.code.Result}
}

const resultName = "return"

func (w *workspace) valueAsJSON(name string) json.RawMessage {
	v := w.code.Visible[name]
	val := valueOf(w.frame, v)
	if val.empty() {
		return json.RawMessage(jsonNull)
	}
	parts := val.Parts.Parts()
	w.run.account.Decode(parts.Size())
	text := w.run.process.ShapeOf(v).JSON(parts)
	w.run.account.Hold(len(text))
	return text
}

// apply sets the variables of a reply, and then returns its fault.
func (w *workspace) apply(reply outline.SnippetReply) error {
	for _, name := range slices.Sorted(maps.Keys(reply.Variables)) {
		if err := w.setFromJSON(name, reply.Variables[name]); err != nil {
			return err
		}
	}
	if reply.Fault == nil {
		return nil
	}
	if local := reply.Fault.Name[strings.LastIndexByte(reply.Fault.Name, '}')+1:]; !xsd.IsNCName(local) {
		return fmt.Errorf("%.100q is not the name of a fault, such as {urn:shop}soldOut", reply.Fault.Name)
	}
	fault := &message.Fault{Name: reply.Fault.Name, Reason: reply.Fault.Reason}
	if reply.Fault.Variable == "" {
		return fault
	}
	v, err := w.variable(reply.Fault.Variable)
	if err != nil {
		return err
	}
	return w.WithData(fault, v)
}

func (w *workspace) setFromJSON(name string, text json.RawMessage) error {
	v, err := w.variable(name)
	if err != nil || !w.code.KeepsWritesTo(v) {
		return err
	}
	body := make(message.Body, len(partsOf(v)))
	if string(text) != jsonNull {
		w.run.account.Parse(len(text))
		const bytesForEachOfJSON = 50 // A short item of a list makes two nodes.
		mark := w.run.account.Mark()
		w.run.account.Hold(bytesForEachOfJSON * len(text))
		body, err = w.run.process.ShapeOf(v).FromJSON(text)
		w.run.account.Release(mark)
		if err != nil {
			return fmt.Errorf("the value for %s is wrong: %w", name, err)
		}
		w.run.account.Allocate(body.Size())
	}
	for i, part := range partsOf(v) {
		w.Replace(v, part, body[i])
	}
	return nil
}
