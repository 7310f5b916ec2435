// Package bpelxtest tests Oracle's extensions to BPEL and its functions, with processes that run in an engine.
package bpelxtest
