// Package ibmtest tests the dialect ibm through the library, on modules of its own and on real ones.
package ibmtest
