package fakegithub

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// SpecsDir is where .ci/install-specs puts the descriptions that GitHub
// publishes. They are never committed.
func SpecsDir() string { return filepath.Join(moduleRoot, ".ci", "cache", "specs") }

// moduleRoot is found at start-up, before any test can change directory.
var moduleRoot = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// readSpec returns nil for a description that is not installed.
func readSpec(name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(SpecsDir(), name))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// restSpec loads the paths that the fake serves and the components they refer
// to. Loading the whole description would take many seconds.
var restSpec = sync.OnceValues(func() (*openapi3.T, error) {
	data, err := readSpec("api.github.com.json")
	if data == nil {
		return nil, err
	}
	type description struct {
		OpenAPI    string                                `json:"openapi"`
		Info       json.RawMessage                       `json:"info"`
		Paths      map[string]json.RawMessage            `json:"paths"`
		Components map[string]map[string]json.RawMessage `json:"components"`
	}
	var whole description
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	part := description{whole.OpenAPI, whole.Info, map[string]json.RawMessage{}, map[string]map[string]json.RawMessage{}}
	for kind := range whole.Components {
		part.Components[kind] = map[string]json.RawMessage{}
	}
	reference := regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)
	var follow func(json.RawMessage)
	follow = func(text json.RawMessage) {
		for _, match := range reference.FindAllSubmatch(text, -1) {
			if kind, name := string(match[1]), string(match[2]); part.Components[kind][name] == nil {
				part.Components[kind][name] = whole.Components[kind][name]
				follow(whole.Components[kind][name])
			}
		}
	}
	for route := range restRoutes() {
		_, path, _ := strings.Cut(route, " ")
		if part.Paths[path] = whole.Paths[path]; whole.Paths[path] == nil {
			return nil, fmt.Errorf("GitHub has no path %s", path)
		}
		follow(whole.Paths[path])
	}
	return openapi3.NewLoader().LoadFromData(encode(part))
})

// conforming holds a digest of each exchange that has passed [checkREST].
var conforming sync.Map

// checkOnce checks an exchange unless the same one has passed before, since a
// check costs far more than the gate's own work. A benchmark checks nothing.
func (c *call) checkOnce(path string, status int, body []byte) error {
	if _, benchmark := c.server.t.(*testing.B); benchmark {
		return nil
	}
	if spec, err := restSpec(); spec == nil {
		return err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%s %q %q %q %d ", c.Method, c.URL, c.Header.Get("Content-Type"), c.body, status)
	digest.Write(body)
	key := string(digest.Sum(nil))
	if _, passed := conforming.Load(key); passed {
		return nil
	}
	err := checkREST(path, c.Request, status, body)
	if err == nil {
		conforming.Store(key, true)
	}
	return err
}

// checkREST checks a request to the described path, and the reply to it.
func checkREST(path string, r *http.Request, status int, body []byte) error {
	spec, err := restSpec()
	if spec == nil {
		return err
	}
	item := spec.Paths.Value(path)
	operation := item.GetOperation(r.Method)
	if operation == nil {
		return errors.New("GitHub has no such method")
	}
	for name := range r.URL.Query() {
		if operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("GitHub has no parameter %q", name)
		}
	}
	request := &openapi3filter.RequestValidationInput{
		Request: r, PathParams: map[string]string{},
		Route:   &routers.Route{Spec: spec, Path: path, PathItem: item, Method: r.Method, Operation: operation},
		Options: &openapi3filter.Options{SkipSettingDefaults: true},
	}
	for _, segment := range strings.Split(path, "/") {
		if name := strings.Trim(segment, "{}"); name != segment {
			request.PathParams[name] = r.PathValue(name)
		}
	}
	if err := openapi3filter.ValidateRequest(context.Background(), request); err != nil {
		return err
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: status,
		Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body)),
		// GitHub describes few of its refusals, but every success.
		Options: &openapi3filter.Options{IncludeResponseStatus: status < http.StatusBadRequest},
	})
}

var graphQLSchema = sync.OnceValues(func() (*ast.Schema, error) {
	data, err := readSpec("schema.graphql")
	if data == nil {
		return nil, err
	}
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: "schema.graphql", Input: string(data)})
	if err != nil {
		return nil, err
	}
	// GitHub deprecates fields that an interface still has, which the validator refuses.
	for _, definition := range document.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
})

// checkQuery validates a query and its variables, and links each of its fields
// to a definition for [checkValue].
func checkQuery(document *ast.QueryDocument, variables map[string]any) error {
	schema, err := graphQLSchema()
	if schema == nil {
		return err
	}
	if faults := validator.ValidateWithRules(schema, document, nil); len(faults) > 0 {
		return faults
	}
	_, err = validator.VariableValues(schema, document.Operations[0], variables)
	return err
}

// checkValue checks what the fake is about to answer for a field.
func checkValue(field *ast.Field, value any) error {
	schema, _ := graphQLSchema()
	if schema == nil || field.Definition == nil {
		return nil
	}
	want := field.Definition.Type
	definition := schema.Types[want.Name()]
	fits := false
	switch value := value.(type) {
	case nil:
		fits = !want.NonNull
	case []object:
		fits = want.Elem != nil
	case object:
		fits = want.Elem == nil && definition.IsCompositeType()
	case bool:
		fits = want.NamedType == "Boolean"
	case int:
		fits = want.NamedType == "Int"
	case string:
		fits = definition.EnumValues.ForName(value) != nil || definition.Kind == ast.Scalar && want.NamedType != "Int" && want.NamedType != "Boolean"
	}
	if !fits {
		return fmt.Errorf("%v is no %s", value, want)
	}
	return nil
}
