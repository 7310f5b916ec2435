// Package move is what an operator and a language say to each other about moving an instance to another version.
package move

import (
	"fmt"
	"slices"
	"strings"
)

// Plan is what the operator has decided. One plan serves many instances, each of which uses what applies to it.
//
// It is public as bpelrun.MovePlan, and so is whatever is added to it.
type Plan struct {
	// Pairs names, for an activity of the old version, the one of the new version that it becomes.
	Pairs map[string]string `json:"pairs,omitempty" yaml:"pairs"`
	// Answers has a choice for each Question, by its ID. A blank one counts as no answer.
	Answers map[string]string `json:"answers,omitempty" yaml:"answers"`
}

// Question is a choice that a move needs. Its fields are the same for every instance that raises it.
//
// It is public as bpelrun.MoveQuestion, and so is whatever is added to it.
type Question struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Choices are the answers that it takes. A word in capitals stands for a value.
	Choices []string `json:"choices"`
}

// Report says how the move of one instance has gone, or in a dry run how it would go.
//
// It is public as bpelrun.MoveReport, and so is whatever is added to it.
type Report struct {
	From int `json:"from"`
	To   int `json:"to"`
	// Moved means that the instance is on the new version because of this move.
	Moved bool `json:"moved"`
	// Questions are those that the plan leaves open, and Obstacles what no answer can overcome. Either prevents the move.
	Questions []Question `json:"questions,omitempty"`
	Obstacles []string   `json:"obstacles,omitempty"`
	Warnings  []string   `json:"warnings,omitempty"`
	// UnusedAnswers has the IDs of the plan's answers that nothing in this instance has asked for.
	UnusedAnswers []string `json:"unusedAnswers,omitempty"`
}

// Blocked tells whether something prevents the move.
func (r Report) Blocked() bool { return len(r.Questions) > 0 || len(r.Obstacles) > 0 }

// Explain says in one line what blocks a move.
func Explain(r Report) string {
	reasons := slices.Clone(r.Obstacles)
	for _, q := range r.Questions {
		reasons = append(reasons, fmt.Sprintf("the plan must answer %q with one of: %s", q.ID, strings.Join(q.Choices, ", ")))
	}
	return fmt.Sprintf("the instance stays on version %d: %s", r.From, strings.Join(reasons, "; "))
}
