// Package faults holds the tests that disturb whole installations: power cuts,
// I/O errors, kills, damaged files, and homes from earlier releases.
package faults
