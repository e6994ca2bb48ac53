package policy

import _ "embed" // for the schema

// Schema is a JSON Schema for the policy file. It does not check the syntax of
// globs, and it refuses loose spellings that [Parse] forgives, such as "2" for 2.
//
//go:embed schema.json
var Schema string
