// Package javatest tests the Java that IBM's and Oracle's processes embed, and its bindings.
package javatest
