package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/test/listtest"
)

// copyingShare is the fraction of -n with which a case runs if it copies its list in each turn.
const copyingShare = 10

// listRounds is how often a case of package listtest is measured. One round is too short to be steady.
const listRounds = 5

// lists runs each case of package listtest with n items, and a review with n reviewers, and each also with a tenth of that.
// It gives the server's CPU time for the larger, and how many times that of the smaller it is.
func lists(ctx context.Context, c config) (figures, error) {
	if err := writeListCases(filepath.Join(c.paths()[1], "growth")); err != nil {
		return nil, err
	}
	s, err := startServer(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.close()
	result := figures{}
	for _, listCase := range listtest.Cases {
		n := c.n
		if listCase.Copies {
			n /= copyingShare
		}
		err := s.compareSizes(result, listCase.Name, n, listRounds, func(id string, items int) error { return sumList(ctx, s, listCase.Name, id, items) })
		if err != nil {
			return nil, err
		}
	}
	return result, s.compareSizes(result, "review", c.n, 1, func(id string, items int) error { return largeReview(ctx, s, id, items) })
}

func writeListCases(folder string) error {
	for _, listCase := range listtest.Cases {
		if err := os.CopyFS(filepath.Join(folder, listCase.Name), listCase.Files()); err != nil {
			return err
		}
	}
	return nil
}

// sizedRun runs one instance with some number of items, and verifies its result.
type sizedRun func(id string, items int) error

// compareSizes adds the figures of one case, as medians of some rounds. In each the smaller size runs ten times, so that both
// sizes meet the garbage collector and the store's upkeep equally often.
func (s *server) compareSizes(result figures, name string, n, rounds int, run sizedRun) error {
	const factor = 10
	var smaller, larger []float64
	for round := range rounds {
		ofSmaller, err := s.timeRuns(fmt.Sprint("smaller-", round), factor, max(n/factor, 1), run)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		ofLarger, err := s.timeRuns(fmt.Sprint("larger-", round), 1, n, run)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		smaller = append(smaller, ms(ofSmaller)/factor)
		larger = append(larger, ms(ofLarger))
	}
	slices.Sort(smaller)
	slices.Sort(larger)
	result[name+"_ms"] = larger[rounds/2]
	result[name+"_ratio"] = larger[rounds/2] / smaller[rounds/2]
	return nil
}

// timeRuns returns the server's CPU time for some runs, one after the other.
func (s *server) timeRuns(idPrefix string, runs, items int, run sizedRun) (time.Duration, error) {
	before, err := s.processorTime()
	if err != nil {
		return 0, err
	}
	for i := range runs {
		if err := run(fmt.Sprint(idPrefix, "-", i), items); err != nil {
			return 0, fmt.Errorf("with %d items: %w", items, err)
		}
	}
	after, err := s.processorTime()
	return after - before, err
}

// processorTime is what the server's threads have used so far.
func (s *server) processorTime() (total time.Duration, err error) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.process.Process.Pid))
	if err != nil {
		return 0, err
	}
	for _, thread := range threads {
		text, err := os.ReadFile(thread)
		if err != nil {
			return 0, err
		}
		var used time.Duration
		if _, err := fmt.Sscan(string(text), &used); err != nil {
			return 0, err
		}
		total += used
	}
	return total, nil
}

func sumList(ctx context.Context, t target, process, id string, items int) error {
	reply, err := t.send(ctx, post{process: process, operation: "start", body: listtest.Message(id, items), request: true, xml: true})
	if want := fmt.Sprintf(">%d</", listtest.Sum(items)); err == nil && !strings.Contains(string(reply), want) {
		return fmt.Errorf("the result is %s, not %d", reply, listtest.Sum(items))
	}
	return err
}

// largeReview sends each verdict after the previous one is acknowledged, so each has a commit that changes one item.
func largeReview(ctx context.Context, t target, id string, items int) error {
	names := make([]string, items)
	sent := make([]verdict, items)
	for i := range items {
		names[i] = fmt.Sprint("reviewer-", i)
		sent[i] = verdict{names[i], i%2 == 0, "from " + names[i]}
	}
	body := fmt.Sprintf(`{"documentId":%q,"document":"text","reviewer":["%s"]}`, id, strings.Join(names, `","`))
	if _, err := t.send(ctx, post{process: "Review", operation: "review", body: body}); err != nil {
		return err
	}
	for _, v := range sent {
		body := fmt.Sprintf(`{"documentId":%q,"reviewer":%q,"accept":%t,"comment":%q}`, id, v.Reviewer, v.Accept, v.Comment)
		if _, err := t.send(ctx, post{process: "Review", operation: "submitReview", body: body}); err != nil {
			return err
		}
	}
	reply, err := t.send(ctx, post{process: "Review", operation: "getResult", body: fmt.Sprintf(`{"documentId":%q}`, id), request: true})
	var got struct{ Review []verdict }
	if err == nil && (json.Unmarshal(reply, &got) != nil || !slices.Equal(got.Review, sent)) {
		return fmt.Errorf("the result is not the verdicts that were sent: %.200s", reply)
	}
	return err
}
