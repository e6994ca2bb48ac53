// Package app is the gate's door for a GitHub App: a server that takes webhooks,
// stores what they ask for, and evaluates with installation tokens.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/taintgate/taintgate/internal/app/queue"
	"github.com/taintgate/taintgate/internal/app/store"
	"github.com/taintgate/taintgate/internal/usage"
)

const (
	lease = 12 * time.Second
	// sweepers work apart from events, so that neither waits for the other.
	sweepers = 2
	// drain is how long deliveries under way may take once the server stops.
	drain = 10 * time.Second
)

type server struct {
	settings
	log           *slog.Logger
	db            *store.DB
	queue         *queue.Queue
	intake        intake
	installations *installations
	advisers      *advisers
	metrics       *metrics
	lobby         *lobby
	bodies        bodies
	health        health
}

// Serve runs the server until the context ends, and logs to out.
func Serve(ctx context.Context, getenv func(string) string, out io.Writer) error {
	settings, err := readSettings(getenv)
	if err != nil {
		return err
	}
	s := &server{
		settings: settings, log: newLog(out, slog.LevelInfo),
		installations: &installations{app: settings.app}, advisers: newAdvisers(settings.advisor),
		lobby: newLobby(lobbySize), bodies: bodies{limit: bodyMemory / pageSize}, health: health{rest: probeRest},
	}
	s.intake.write, s.health.probe = s.write, s.probe
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.listen)
	if err != nil {
		return fmt.Errorf("%w; set TAINTGATE_LISTEN to a free address", err)
	}
	defer listener.Close()
	if s.db, err = store.Open(ctx, s.database); errors.Is(err, store.ErrAddress) {
		return usage.Errorf("TAINTGATE_DATABASE: %w", err)
	} else if err != nil {
		return fmt.Errorf("opening the database that TAINTGATE_DATABASE names: %w", err)
	}
	defer s.db.Close()
	s.queue, err = queue.New(s.db, queue.Config{
		Lanes: map[string]int{eventLane: s.workers, sweepLane: sweepers}, Handle: s.handle, Lease: lease,
		Periodic: task{Kind: sweepAll}.work(), Interval: s.sweepInterval, Log: newLog(out, slog.LevelWarn),
	})
	if err != nil {
		return err
	}
	s.metrics = newMetrics(s.queue, s.advisers)
	if err := s.queue.Start(ctx); err != nil {
		return fmt.Errorf("starting the job queue: %w", err)
	}
	defer s.queue.Stop()
	defer s.advisers.start()()
	return s.serve(ctx, listener)
}

func (s *server) web() *http.Server {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /webhook", s.webhook)
	routes.Handle("GET /healthz", &s.health)
	routes.Handle("GET /metrics", s.metrics.handler)
	web := &http.Server{
		Handler: routes, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn), MaxHeaderBytes: 16 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: 45 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	s.lobby.watch(web)
	return web
}

func (s *server) serve(ctx context.Context, listener net.Listener) error {
	web := s.web()
	stopped := make(chan error, 1)
	go func() { stopped <- web.Serve(listener) }()
	s.log.Info("listening", "address", listener.Addr().String())

	// GitHub sends nothing twice, so its being out of reach is no reason to stop.
	if login, err := s.installations.login(ctx); err == nil {
		s.log.Info("GitHub knows the App", "login", login)
	} else if ctx.Err() == nil {
		s.log.Error("events are stored, but nothing can be posted yet", "error", err)
	}
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	s.log.Info("stopping")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain)
	defer cancel()
	if web.Shutdown(ctx) != nil {
		return web.Close()
	}
	return nil
}
