// Package process tests the process side with real processes: confinement, the
// channel, the watchdog and the drain. A stand-in worker, built from
// ../testdata/standin, does what no cell can make a real one do.
package process
