package detectors

// InputFromFS lets tests add to an Input what no file system holds.
var InputFromFS = inputFromFS
