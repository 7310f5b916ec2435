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
		err := s.compareSizes(result, listCase.Name, n, func(id string, items int) error { return sumList(ctx, s, listCase.Name, id, items) })
		if err != nil {
			return nil, err
		}
	}
	return result, s.compareSizes(result, "review", c.n, func(id string, items int) error { return largeReview(ctx, s, id, items) })
}

func writeListCases(folder string) error {
	for _, listCase := range listtest.Cases {
		if err := os.CopyFS(filepath.Join(folder, listCase.Name), listCase.Files()); err != nil {
			return err
		}
	}
	return nil
}

// compareSizes adds the figures of one case. The smaller size runs ten times, so that both meet the garbage collector and the
// store's upkeep equally often.
func (s *server) compareSizes(result figures, name string, n int, run func(id string, items int) error) error {
	const factor = 10
	var times [2]time.Duration
	for i, items := range []int{max(n/factor, 1), n} {
		before, err := s.processorTime()
		if err != nil {
			return err
		}
		for done := 0; done < n; done += items {
			if err := run(fmt.Sprint(i, "-", done), items); err != nil {
				return fmt.Errorf("%s with %d items: %w", name, items, err)
			}
		}
		after, err := s.processorTime()
		if err != nil {
			return err
		}
		times[i] = after - before
	}
	result[name+"_ms"] = ms(times[1])
	result[name+"_ratio"] = factor * float64(times[1]) / float64(times[0])
	return nil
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
	if want := fmt.Sprintf("n>%d</", listtest.Sum(items)); err == nil && !strings.Contains(string(reply), want) {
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
