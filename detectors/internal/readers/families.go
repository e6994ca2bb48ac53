package readers

// familyReader is readerNamed for the formats of build tools, containers,
// agents and databases.
func familyReader(name string) func(*file) {
	panic("no reader is named " + name)
}
