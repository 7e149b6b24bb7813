// Command empty does nothing: its start is the floor under any Go worker's.
package main

func main() {}
