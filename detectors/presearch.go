package detectors

import (
	"bytes"
	"context"

	"github.com/taintgate/taintgate/internal/fault"
)

// Following calls keeps one core busy, so another meanwhile reads changed files and
// searches them for hidden text. Whatever it leaves is done in its usual turn.

// maxPresearched bounds the files, and so the memory. With fewer than minPresearched,
// it is not worth a request to a server.
const minPresearched, maxPresearched = 8, 100

// presearch holds the files that were searched as if nothing ran them, by path.
type presearch struct {
	limit   int
	running fault.Group
	files   map[string]presearched
}

type presearched struct {
	content Content
	hidden  hidden
}

func (c *comparison) startPresearch(ctx context.Context) error {
	p, heads := &c.presearch, c.changedHeads()
	if heads = heads[:min(len(heads), p.limit)]; len(heads) < minPresearched {
		return nil
	}
	p.files = map[string]presearched{}
	var unread []Entry
	for _, file := range heads {
		if content, known := c.head.contents[file.Path]; !known {
			unread = append(unread, file)
		} else if content.Data != nil && len(content.Data) <= smallFile {
			p.files[file.Path] = presearched{content: content}
		}
	}
	p.running.Go(func() error {
		_ = c.head.ahead.Wait() // Until then every core is parsing. The walk reports its error.
		contents, err := c.Head.Read(ctx, unread, smallFile)
		if err != nil {
			return err
		}
		for i, content := range contents {
			if !content.Truncated {
				p.files[unread[i].Path] = presearched{content: content}
			}
		}
		for name, file := range p.files {
			p.files[name] = presearched{file.content, search(name, file.content.Data, use{})}
		}
		return nil
	})
	return nil
}

// finish waits for the search, and gives head the files that it lacks.
func (p *presearch) finish(head *side) error {
	if err := p.running.Wait(); err != nil {
		return err
	}
	for name, file := range p.files {
		if head.contents[name].Data == nil {
			head.contents[name] = file.content
		}
	}
	return nil
}

// search is [search], which it spares a file that nothing runs and whose bytes are the same.
func (p *presearch) search(name string, raw []byte, u use) hidden {
	if file, ok := p.files[name]; ok && u.runs == "" && !u.asScript && bytes.Equal(raw, file.content.Data) {
		return file.hidden
	}
	return search(name, raw, u)
}
