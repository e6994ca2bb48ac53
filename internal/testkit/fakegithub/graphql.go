package fakegithub

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// resolver is a field whose value depends on its arguments, or costs work.
type resolver func(args object) (any, error)

// queryError is an error as GitHub's GraphQL API reports it.
type queryError struct{ kind, message string }

func (e queryError) Error() string { return e.message }

var errNoSuchPull = queryError{"NOT_FOUND", "Could not resolve to a PullRequest"}

type graphQLRequest struct {
	Query     string
	Variables map[string]any
}

func parseQuery(body []byte) (graphQLRequest, *ast.QueryDocument, error) {
	var request graphQLRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return request, nil, err
	}
	document, err := parser.ParseQuery(&ast.Source{Input: request.Query})
	if err == nil && len(document.Operations) != 1 {
		err = errors.New("a request must hold one operation")
	}
	return request, document, err
}

func operationName(body []byte) string {
	if _, document, err := parseQuery(body); err == nil {
		return document.Operations[0].Name
	}
	return ""
}

func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	grant := s.tokens[bearer(r)]
	if grant == nil {
		refuse(http.StatusUnauthorized, "Bad credentials").send(w)
		return
	}
	body, _ := io.ReadAll(r.Body)
	request, document, err := parseQuery(body)
	if err == nil {
		err = checkQuery(document, request.Variables)
	}
	var data object
	run := &execution{variables: request.Variables, document: document}
	if err == nil {
		data, err = run.fields(s.rootNode(grant), document.Operations[0].SelectionSet)
	}
	if err == nil {
		answer := object{"data": data}
		if len(run.missing) > 0 {
			answer["errors"] = run.missing
		}
		ok(answer).send(w)
		return
	}
	var refusal queryError
	if !errors.As(err, &refusal) {
		s.t.Errorf("GraphQL request departs from GitHub's schema or the fake: %v\n%s", err, request.Query)
	}
	ok(object{"data": nil, "errors": []object{{"type": refusal.kind, "message": err.Error()}}}).send(w)
}

// execution runs one query, with these variables, over nested objects.
type execution struct {
	variables map[string]any
	document  *ast.QueryDocument
	// missing has an error for each pull request that was asked for and is null.
	missing []object
}

func (e *execution) fields(source object, selections ast.SelectionSet) (object, error) {
	result := object{}
	for _, selection := range selections {
		if spread, ok := selection.(*ast.FragmentSpread); ok {
			fragment := e.document.Fragments.ForName(spread.Name)
			selection = &ast.InlineFragment{TypeCondition: fragment.TypeCondition, SelectionSet: fragment.SelectionSet}
		}
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			if source["__typename"] != selection.TypeCondition {
				continue
			}
			inner, err := e.fields(source, selection.SelectionSet)
			if err != nil {
				return nil, err
			}
			maps.Copy(result, inner)
		case *ast.Field:
			value, err := e.field(source, selection)
			if errors.Is(err, errNoSuchPull) {
				e.missing = append(e.missing, object{"type": "NOT_FOUND", "message": err.Error(), "path": []string{"repository", selection.Alias}})
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", selection.Name, err)
			}
			result[selection.Alias] = value
		}
	}
	return result, nil
}

func (e *execution) field(source object, field *ast.Field) (value any, err error) {
	value, known := source[field.Name]
	if !known {
		return nil, errors.New("the fake has no such field")
	}
	if resolve, ok := value.(resolver); ok {
		args := object{}
		for _, argument := range field.Arguments {
			if args[argument.Name], err = argument.Value.Value(e.variables); err != nil {
				return nil, err
			}
		}
		if value, err = resolve(args); err != nil {
			return nil, err
		}
	}
	if node, ok := value.(object); ok && node == nil {
		value = nil
	}
	if err := checkValue(field, value); err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case object:
		return e.fields(value, field.SelectionSet)
	case []object:
		nodes := make([]object, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			if value[i] != nil {
				nodes[i], err = e.fields(value[i], field.SelectionSet)
			}
		}
		return nodes, err
	}
	return value, nil
}

// integer reads an argument given as a literal or as a variable.
func (o object) integer(name string) int {
	n, _ := strconv.Atoi(fmt.Sprint(o[name]))
	return n
}

// lists reports whether a list argument is absent or holds the value.
func (o object) lists(name string, value any) bool {
	items, given := o[name].([]any)
	return !given || slices.Contains(items, value)
}

// paged answers a connection, which gives at most a hundred nodes at a time.
func paged(nodes []object, args object) (any, error) {
	start, size := args.integer("after"), args.integer("first")
	if last := args.integer("last"); last > 0 {
		start, size = max(0, len(nodes)-last), last
	}
	if size < 1 || size > 100 {
		return nil, errors.New("a connection needs first or last, from 1 to 100")
	}
	end := min(start+size, len(nodes))
	info := object{"hasNextPage": end < len(nodes), "endCursor": nil}
	if end > start {
		info["endCursor"] = strconv.Itoa(end)
	}
	return object{"nodes": append([]object{}, nodes[start:end]...), "pageInfo": info}, nil
}

func connection(nodes []object) resolver {
	return func(args object) (any, error) { return paged(nodes, args) }
}
