package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime/pprof"
	"strconv"
)

// profileSelf profiles this program until stop is called.
func profileSelf(path string) (stop func() error, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, pprof.StartCPUProfile(file)
}

// profileServer profiles a server until stop is called, or for as long as it allows.
func profileServer(ctx context.Context, server *connections, path string) (stop func() error, err error) {
	c, err := server.take(ctx)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(c, "GET /v1/profiles/cpu?seconds=600 HTTP/1.1\r\nHost: %s\r\n\r\n", server.address)
	return func() error {
		defer c.Close()
		_ = c.Conn.(*net.TCPConn).CloseWrite() // That ends the sampling. If it fails, so does the read.
		r, err := c.readResponse()
		if err != nil {
			return err
		}
		if r.status != http.StatusOK {
			return fmt.Errorf("status %d: %s", r.status, r.body)
		}
		return os.WriteFile(path, r.body, 0o600)
	}, err
}

// cpuTimes is the CPU time so far of this program and of a target's servers, in milliseconds.
func cpuTimes(t target) figures {
	switch t := t.(type) {
	case *server:
		return cpuTimes(nodes{t})
	case nodes:
		times := figures{"client_cpu_ms": cpuTime(os.Getpid())}
		for _, s := range t {
			times["server_cpu_ms"] += cpuTime(s.process.Process.Pid)
		}
		return times
	}
	return figures{"cpu_ms": cpuTime(os.Getpid())}
}

// cpuTime is what a process has used in user and in kernel mode, in milliseconds. It is zero except on Linux.
func cpuTime(pid int) float64 {
	const userField, kernelField, msPerTick = 11, 12, 10 // The fields are counted from the end of the program's name.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= kernelField {
		return 0
	}
	user, _ := strconv.ParseFloat(string(fields[userField]), 64)
	kernel, _ := strconv.ParseFloat(string(fields[kernelField]), 64)
	return (user + kernel) * msPerTick
}
