package app

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"
)

// lobbySize is how many connections may be open with no signed delivery in hand.
const lobbySize = 1024

// lobby bounds the connections that anyone can open. When it is full, it closes
// the one that has waited longest: refusing the newest would let idle
// connections shut GitHub out.
type lobby struct {
	limit int

	mu sync.Mutex
	// waiting holds each net.Conn, oldest first.
	waiting list.List
	places  map[net.Conn]*list.Element
}

func newLobby(limit int) *lobby { return &lobby{limit: limit, places: map[net.Conn]*list.Element{}} }

type connKey struct{}

// watch makes a server's connections wait in the lobby.
func (l *lobby) watch(web *http.Server) {
	web.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, conn)
	}
	web.ConnState = func(conn net.Conn, state http.ConnState) {
		l.leave(conn)
		if state != http.StateClosed && state != http.StateHijacked {
			l.enter(conn)
		}
	}
}

// admit keeps a request's connection open until it has been answered.
func (l *lobby) admit(r *http.Request) {
	if conn, ok := r.Context().Value(connKey{}).(net.Conn); ok {
		l.leave(conn)
	}
}

func (l *lobby) enter(conn net.Conn) {
	var oldest net.Conn
	l.mu.Lock()
	l.places[conn] = l.waiting.PushBack(conn)
	if l.waiting.Len() > l.limit {
		oldest = l.waiting.Remove(l.waiting.Front()).(net.Conn)
		delete(l.places, oldest)
	}
	l.mu.Unlock()
	if oldest != nil {
		_ = oldest.Close() // It fails only if it is closed already.
	}
}

func (l *lobby) leave(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if place := l.places[conn]; place != nil {
		l.waiting.Remove(place)
		delete(l.places, conn)
	}
}
