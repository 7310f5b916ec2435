package engine

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// An event has at most this many correlation keys, and this many characters of a title or a cause.
const (
	mostAnnouncedKeys    = 20
	longestAnnouncedText = 1000
)

// announce adds the events for webhooks to the batch, so that they are committed with their steps or not at all.
func (tx *Transaction) announce() error {
	e := tx.engine
	audience := e.audienceOf(tx.version)
	if len(audience) == 0 {
		return nil
	}
	news := tx.in.News()
	if news.IsEmpty() {
		return nil
	}
	events, err := tx.eventsOf(news)
	events = slices.DeleteFunc(events, func(event webhooks.Event) bool { return !audience.Wants(event.Type) })
	if err != nil || len(events) == 0 {
		return err
	}
	keys, err := e.announcedKeys(e.ctx, tx.id, tx.in.NewKeys())
	if err != nil {
		return err
	}
	for _, event := range events {
		event.Sequence = tx.in.NextAnnouncement()
		event.Keys = keys
		e.completeEvent(&event, tx.version, tx.id, &tx.in.Head)
		audience.Add(&tx.batch, event)
	}
	tx.hasAnnounced = true
	return nil
}

// AnnounceDismissal adds the event for a dismissed notification to a batch. The key is that of the notification.
// Via is the caller that has acted for the user, if one has.
func (e *Engine) AnnounceDismissal(ctx context.Context, b *store.Batch, key string, notification *kernel.Task, user, via string) error {
	if len(e.Webhooks.Hooks()) == 0 {
		return nil
	}
	instance, number := kernel.SplitTaskKey(key)
	head, err := e.Loader.Head(ctx, instance)
	if err != nil {
		return err
	}
	event := webhooks.Event{Type: webhooks.NotificationDismissed, Task: announcedTask(instance, number, notification)}
	event.Task.EndedBy = user
	event.Task.EndedVia = via
	event.Keys, err = e.announcedKeys(ctx, instance, nil)
	if err != nil {
		return err
	}
	e.completeEvent(&event, head.Deployed, instance, &head.Head)
	e.audienceOf(head.Deployed).Add(b, event)
	return nil
}

func (e *Engine) audienceOf(v *catalog.Version) webhooks.Audience {
	hooks := e.Webhooks.Hooks()
	if len(hooks) == 0 {
		return nil
	}
	names := v.Names()
	return hooks.OfProcess(names[0], names[1], v.DisplayName())
}

// completeEvent fills in what all types of event have.
func (e *Engine) completeEvent(event *webhooks.Event, v *catalog.Version, instance ident.ID, head *kernel.Head) {
	event.ID = e.newID().String()
	event.Time = e.clock.Now().UTC()
	event.Instance = instance.String()
	event.Process = v.DisplayName()
	event.Version = head.Version
	event.Search = head.SearchValues
	if e.config.Calling.BaseURL == "" {
		return
	}
	page := "instances/" + event.Instance
	if event.Task != nil && event.Type != webhooks.TaskEnded && event.Type != webhooks.NotificationDismissed {
		page = "tasks/" + event.Task.ID
	}
	event.Link = e.config.Calling.BaseURL + "/console/#/" + page
}

// eventsOf returns events that have only their type, and what is special to that.
func (tx *Transaction) eventsOf(news kernel.News) (events []webhooks.Event, err error) {
	for _, task := range news.Tasks {
		ofTask, err := tx.eventsOfTask(task)
		if err != nil {
			return nil, err
		}
		events = append(events, ofTask...)
	}
	for _, sent := range news.Notifications {
		events = append(events, webhooks.Event{Type: webhooks.NotificationCreated, Task: announcedTask(tx.id, sent.Number, sent.Task)})
	}
	for _, opened := range news.Incidents {
		events = append(events, webhooks.Event{Type: webhooks.IncidentOpened, Incident: tx.announcedIncident(opened)})
	}
	if news.Ended {
		ended := webhooks.Event{Type: webhooks.InstanceEnded, State: string(tx.in.Status)}
		if tx.in.Fault != nil {
			ended.Fault = tx.in.Fault.Name
		}
		events = append(events, ended)
	}
	return events, nil
}

func (tx *Transaction) eventsOfTask(news kernel.TaskNews) (events []webhooks.Event, err error) {
	if !news.Opened && news.Ending == 0 {
		return tx.eventsOfChange(news)
	}
	if news.Task == nil {
		news.Task, err = tx.storedTask(news.Number)
		if news.Task == nil {
			return nil, err
		}
	}
	if news.Opened {
		events = append(events, webhooks.Event{Type: webhooks.TaskCreated, Task: announcedTask(tx.id, news.Number, news.Task)})
	}
	if news.Ending != 0 {
		ended := announcedTask(tx.id, news.Number, news.Task)
		ended.Outcome = taskOutcomes[news.Ending]
		ended.EndedBy = news.EndedBy
		ended.EndedVia = news.EndedVia
		events = append(events, webhooks.Event{Type: webhooks.TaskEnded, Task: ended})
	}
	return events, nil
}

// eventsOfChange returns none if the task differs from the stored one only in what no event shows, such as its input.
func (tx *Transaction) eventsOfChange(news kernel.TaskNews) ([]webhooks.Event, error) {
	stored, err := tx.storedTask(news.Number)
	if err != nil {
		return nil, err
	}
	changed := announcedTask(tx.id, news.Number, news.Task)
	if stored != nil && stored.Version == news.Task.Version && reflect.DeepEqual(changed, announcedTask(tx.id, news.Number, stored)) {
		return nil, nil
	}
	return []webhooks.Event{{Type: webhooks.TaskChanged, Task: changed}}, nil
}

// storedTask returns a task as the last commit has left it, or nil if there is no readable one.
func (tx *Transaction) storedTask(number kernel.FrameID) (task *kernel.Task, err error) {
	record, err := tx.engine.Records.Get(tx.engine.ctx, kernel.Tasks, kernel.TaskKey(tx.id, number))
	if err == nil && record.Revision != 0 && codec.Decode(record.Value, &task) == nil {
		return task, nil
	}
	return nil, err
}

func announcedTask(instance ident.ID, number kernel.FrameID, t *kernel.Task) *webhooks.Task {
	orNil := func(names []string) []string { return append([]string(nil), names...) } // An empty list is stored as none.
	return &webhooks.Task{
		ID: records.PartID(instance, number), Name: t.Name, Title: announcedText(t.Title), Priority: t.Priority,
		Owner: t.Owner, Users: orNil(t.Users), Groups: orNil(t.Groups), ExcludedUsers: orNil(t.Excluded.Users), ExcludedGroups: orNil(t.Excluded.Groups),
		Unassigned: t.Unassigned && t.Owner == "", Created: t.Created.Time(), Started: t.Started.Time(), Due: t.Due.Time(),
	}
}

func (tx *Transaction) announcedIncident(news kernel.IncidentNews) *webhooks.Incident {
	i := news.Incident
	announced := &webhooks.Incident{
		ID: records.PartID(tx.id, news.Number), Partner: i.Partner, Operation: i.Operation, Cause: announcedText(i.Cause), Fault: i.Fault,
		Quarantine: news.Number == kernel.QuarantineID,
	}
	if !announced.Quarantine {
		announced.Activity, _ = tx.version.Place(i.Node)
	}
	return announced
}

func announcedText(text string) string { return fmt.Sprintf("%.*s", longestAnnouncedText, text) }

// announcedKeys returns the first correlation keys that an instance has claimed. It reads them from the store, because
// an instance that ends has let go of its keys. Unstored are those of the commit under way.
func (e *Engine) announcedKeys(ctx context.Context, instance ident.ID, unstored []correlation.Key) (names []string, err error) {
	claims, err := e.Records.Scan(ctx, kernel.Claims, store.Range{Prefix: instance.Key(), Limit: mostAnnouncedKeys})
	add := func(keys []correlation.Key) {
		for _, key := range keys {
			if len(names) < mostAnnouncedKeys && !slices.Contains(names, key.String()) {
				names = append(names, key.String())
			}
		}
	}
	for _, record := range claims {
		keys, _ := records.ClaimedKeys(record) // A bad record must not hold up the instance.
		add(keys)
	}
	add(unstored)
	return names, err
}
