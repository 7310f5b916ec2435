// Package oracletest tests the dialect of Oracle from outside: with fixtures of its own, and with real projects.
package oracletest
