// Package peopletest tests BPEL4People, WS-HumanTask and the task service through the whole engine.
package peopletest
