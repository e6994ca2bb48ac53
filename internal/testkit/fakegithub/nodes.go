package fakegithub

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/taintgate/taintgate/provenance"
)

// actorNode spells a bot's login without its suffix, as GraphQL does.
func actorNode(login string) object {
	switch {
	case login == "":
		return nil
	case login == "Copilot":
		return object{"__typename": "Bot", "login": "copilot-swe-agent"}
	case isBot(login):
		return object{"__typename": "Bot", "login": strings.TrimSuffix(login, "[bot]")}
	}
	return object{"__typename": "User", "login": login}
}

func (s *Server) rootNode(grant *Grant) object {
	return object{
		"viewer": object{"login": grant.Login},
		"repository": resolver(func(args object) (any, error) {
			repo := s.repos[args.text("owner")+"/"+args.text("name")]
			if repo == nil {
				return nil, queryError{"NOT_FOUND", "Could not resolve to a Repository"}
			}
			return repo.node(), nil
		}),
		"nodes": resolver(func(args object) (any, error) {
			ids, _ := args["ids"].([]any)
			if len(ids) > 100 {
				return nil, errors.New("more than 100 ids")
			}
			nodes := make([]object, len(ids))
			for i, id := range ids {
				switch pull, comment := s.byNodeID(id); {
				case comment != nil:
					nodes[i] = object{"__typename": "IssueComment", "id": id, "lastEditedAt": stamp(comment.edited)}
				case pull != nil:
					nodes[i] = pull.node()
				default:
					return nil, queryError{"NOT_FOUND", "Could not resolve to a node"}
				}
			}
			return nodes, nil
		}),
		"disablePullRequestAutoMerge": resolver(func(args object) (any, error) {
			input, _ := args["input"].(map[string]any)
			pull, _ := s.byNodeID(input["pullRequestId"])
			if pull == nil || !grant.WriteContents {
				return nil, queryError{"FORBIDDEN", "Resource not accessible by integration"}
			}
			pull.disarm(grant.Login)
			return object{"pullRequest": pull.node()}, nil
		}),
	}
}

func (s *Server) byNodeID(id any) (*Pull, *Comment) {
	for _, repo := range s.repos {
		for _, pull := range repo.pulls {
			if pull.nodeID() == id {
				return pull, nil
			}
			for _, comment := range pull.comments {
				if comment.nodeID() == id {
					return pull, comment
				}
			}
		}
	}
	return nil, nil
}

func (r *Repo) node() object {
	return object{
		"pullRequest": resolver(func(args object) (any, error) {
			if pull := r.pull(args.integer("number")); pull != nil {
				return pull.node(), nil
			}
			return nil, queryError{"NOT_FOUND", "Could not resolve to a PullRequest"}
		}),
		"object": resolver(func(args object) (any, error) { return r.commitNode(args.text("oid")), nil }),
		"mergeQueue": resolver(func(args object) (any, error) {
			if !r.settings.MergeQueue {
				return nil, nil
			}
			var entries []object
			for i, entry := range r.queue {
				if entry.pull.base == args.text("branch") {
					entries = append(entries, object{"position": i + 1, "headCommit": object{"oid": entry.commit}, "pullRequest": entry.pull.node()})
				}
			}
			return object{"entries": connection(entries)}, nil
		}),
	}
}

var itemTypes = map[string]string{
	"HeadRefForcePushedEvent":           "HEAD_REF_FORCE_PUSHED_EVENT",
	"BaseRefForcePushedEvent":           "BASE_REF_FORCE_PUSHED_EVENT",
	"BaseRefChangedEvent":               "BASE_REF_CHANGED_EVENT",
	"AutomaticBaseChangeSucceededEvent": "AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT",
	"ReviewDismissedEvent":              "REVIEW_DISMISSED_EVENT",
}

func (p *Pull) node() object {
	var armed object
	if p.armedBy != "" {
		armed = object{"enabledAt": stamp(p.armedAt), "enabledBy": actorNode(p.armedBy)}
	}
	return object{
		"__typename": "PullRequest", "id": p.nodeID(), "number": p.Number, "headRefOid": p.head, "autoMergeRequest": armed,
		"isMergeQueueEnabled": p.repo.settings.MergeQueue,
		"isInMergeQueue":      slices.ContainsFunc(p.repo.queue, func(e queueEntry) bool { return e.pull == p }),
		"userContentEdits":    connection(p.bodyEdits),
		"commits":             connection([]object{{"commit": p.repo.commitNode(p.head)}}),
		"timelineItems": resolver(func(args object) (any, error) {
			return paged(slices.DeleteFunc(slices.Clone(p.timeline), func(item object) bool {
				return !args.lists("itemTypes", itemTypes[item.text("__typename")])
			}), args)
		}),
		"reviews": resolver(func(args object) (any, error) {
			var reviews []object
			for _, review := range p.reviews {
				if args.lists("states", review.state) {
					reviews = append(reviews, object{"fullDatabaseId": strconv.FormatInt(review.id, 10), "state": review.state})
				}
			}
			return paged(reviews, args)
		}),
	}
}

func (r *Repo) commitNode(sha string) object {
	var status object
	if len(r.statuses[sha]) > 0 {
		status = object{"context": resolver(func(args object) (any, error) {
			statuses := r.statusesIn(sha, args.text("name"))
			if len(statuses) == 0 {
				return nil, nil
			}
			s := statuses[len(statuses)-1]
			return object{
				"state": strings.ToUpper(s.State), "description": orNull(s.Description), "targetUrl": orNull(s.TargetURL),
				"createdAt": stamp(s.at), "creator": actorNode(s.By),
			}, nil
		})}
	}
	return object{"__typename": "Commit", "oid": sha, "status": status, "authors": resolver(func(args object) (any, error) {
		people, err := r.ask([]string{"log", "-1", "--format=<%ae>%n%(trailers:key=Co-authored-by,valueonly)"}, sha)
		if err != nil {
			return nil, queryError{"NOT_FOUND", "Could not resolve to a commit"}
		}
		var authors []object
		for _, person := range strings.Split(people, "<")[1:] {
			email, _, _ := strings.Cut(person, ">")
			login := r.server.emails[email]
			if login == "" {
				login = provenance.Identity{Email: email}.Login()
			}
			authors = append(authors, object{"email": email, "user": actorNode(login)})
		}
		return paged(authors, args)
	})}
}
