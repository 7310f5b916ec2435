package bolt

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

var errCommitFailed = errors.New("a commit failed meanwhile; see to its cause, and compact again")

// backlog is the journal entries that were committed during a compaction, and that the new file still lacks. They
// wait in a spool file, each after its length, because a long compaction may see more than fits into memory.
type backlog struct {
	spool   *os.File
	written atomic.Int64          // bytes of whole entries
	taken   int64                 // bytes that the compaction has read
	failure atomic.Pointer[error] // why an entry may be missing
	delay   atomic.Int64          // how many nanoseconds each group of commits waits, to let the compaction catch up
}

const lengthSize = 8

// add is called by the writer. Its failure ends the compaction, and not the commit.
func (b *backlog) add(stored []byte) {
	length := binary.BigEndian.AppendUint64(nil, uint64(len(stored)))
	for _, part := range [][]byte{length, stored} {
		if _, err := b.spool.Write(part); err != nil {
			b.fail(err)
			return
		}
	}
	b.written.Add(int64(lengthSize + len(stored)))
}

func (b *backlog) fail(err error) { b.failure.CompareAndSwap(nil, &err) }

func (b *backlog) err() error {
	if failure := b.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (b *backlog) size() int64 { return b.written.Load() - b.taken }

// take returns the changes of the oldest entry. The backlog must not be empty.
func (b *backlog) take() ([]byte, error) {
	if err := b.err(); err != nil {
		return nil, err
	}
	rest := io.NewSectionReader(b.spool, b.taken, b.size())
	var length uint64
	if err := binary.Read(rest, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	stored := make([]byte, min(length, uint64(rest.Size())))
	if _, err := io.ReadFull(rest, stored); err != nil {
		return nil, err
	}
	b.taken += int64(lengthSize + len(stored))
	_, changes, err := splitRecord(stored)
	return changes, err
}

// pace slows the commits while they add more than half of what the compaction takes, and eases off when they add little.
// It goes beyond a mild delay only if the backlog would not shrink at all otherwise.
func (b *backlog) pace(added, taken int64) {
	const leastDelay, mildDelay = int64(4 * time.Millisecond), int64(32 * time.Millisecond)
	switch delay := b.delay.Load(); {
	case added > taken/2 && delay < mildDelay:
		b.delay.Store(min(max(2*delay, leastDelay), mildDelay))
	case added >= taken:
		b.delay.Store(delay + delay/2)
	case added < taken/8:
		b.delay.Store(delay / 2)
	}
}
