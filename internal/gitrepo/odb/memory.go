package odb

import (
	"sync"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// Memory holds objects that were never on disk. The zero value is empty.
type Memory struct {
	objects sync.Map // object.Hash to object.Object
}

// Write keeps data, which the caller must not modify afterwards.
func (m *Memory) Write(kind object.Kind, data []byte) object.Hash {
	id := object.Sum(kind, data)
	m.objects.Store(id, object.Whole(kind, data))
	return id
}

// Read returns an object, cut to limit.
func (m *Memory) Read(id object.Hash, limit int64) (object.Object, error) {
	o, ok := m.objects.Load(id)
	if !ok {
		return object.Object{}, object.ErrMissing
	}
	return o.(object.Object).Cut(limit), nil
}
