package gate

// Witness is what a server saw of one pull request as it happened. No later
// rewrite changes it. It may have holes, so it only ever adds to other evidence.
type Witness struct {
	// Reviews maps each review to the commit that it named when it arrived.
	Reviews map[int64]string
	// Pushes have only After and By set.
	Pushes []Push
	Taints []Taint
}
