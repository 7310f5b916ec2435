package scope

import (
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// stage is a part of an activity's work that can fail, and that a retry repeats by itself. The numbers are stored.
type stage uint8

const (
	// resumingStage is whatever changes nothing unless it succeeds, such as a join condition or that of a loop.
	resumingStage stage = 0
	// beginningStage is the first run of an activity that is no scope.
	beginningStage stage = 1
	// callingStage is a call that the partner has answered with a fault.
	callingStage stage = 2

	// These stages read a message or an answer, in this order.
	correlatingStage stage = 3 // It is held against the correlation sets.
	requestingStage  stage = 4 // Its request is opened.
	storingStage     stage = 5 // It is copied to the variables.
	storedStage      stage = 6 // Nothing is left to do. Skipping storingStage leads here.

	linkingStage      stage = 7  // The transition conditions of a completed activity are evaluated.
	initializingStage stage = 8  // A scope gives its variables their initial values.
	enablingStage     stage = 9  // A scope enables its event handlers.
	dispatchingStage  stage = 10 // A message is matched with a scope's event handlers.
	endingStage       stage = 11 // A scope checks that its requests have been answered.
	countingStage     stage = 12 // A forEach checks its completion condition.
)

func (s stage) readsMessage() bool { return s >= correlatingStage && s <= storingStage }

// progress is how far one resumption of a frame has come. It is stored only if the frame stops at a fault.
type progress struct {
	stage stage
	// repeated is the stage at which a retry takes the work up. It is resumingStage if this is no retry.
	repeated stage
	// deliberate means that the fault which follows is meant to go on.
	deliberate bool
	// needsOperator means that the fault which follows is to stop its frame, whatever would catch it.
	needsOperator bool
	// skips means that an operator lets the frame go on without its work.
	skips bool
	// answer is that of a partner or a task, while it is being read.
	answer *message.Answer
}

// reach moves on to a stage of reading a message, and tells whether that has yet to be done.
func (p *progress) reach(s stage) bool {
	p.stage = s
	return p.repeated <= s
}

// rereads tells whether a retry takes up a message or an answer that the history already shows.
func (p *progress) rereads() bool { return p.repeated.readsMessage() || p.repeated == storedStage }
