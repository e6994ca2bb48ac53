package app

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/inert"
)

// maxBody is the most that GitHub sends.
const maxBody = 25 << 20

var errUnsigned = errors.New("X-Hub-Signature-256 does not match the webhook secret")

func (s *server) webhook(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	status, text := s.receive(w, r)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)

	event := r.Header.Get("X-GitHub-Event")
	if status >= http.StatusBadRequest {
		s.log.Warn("refused a delivery: "+text, "event", inert.Clip(event, 60), "delivery", inert.Clip(r.Header.Get("X-GitHub-Delivery"), 60))
	}
	if readers()[event] == nil {
		event = "other"
	}
	s.metrics.deliveries.WithLabelValues(event, strconv.Itoa(status)).Inc()
	s.metrics.acknowledgement.Observe(time.Since(began).Seconds())
}

// receive answers 202 only once the work is in the database.
func (s *server) receive(w http.ResponseWriter, r *http.Request) (status int, text string) {
	body, status, text := s.readSigned(w, r)
	if status != 0 {
		return status, text
	}
	s.lobby.admit(r)
	news, err := readDelivery(r.Header.Get("X-GitHub-Event"), body, s.installations.knownLogin())
	if err != nil {
		return http.StatusBadRequest, "the body is not that event's JSON"
	}
	if len(news.tasks) == 0 {
		return http.StatusOK, "ignored"
	}
	if err := s.intake.store(news); err != nil {
		s.log.Error("a delivery was not stored; the next sweep makes up for it", "error", err)
		s.health.outdated.Store(true)
		return http.StatusServiceUnavailable, unwritable
	}
	return http.StatusAccepted, "stored"
}

// readSigned returns the body, or the status and text of a refusal.
func (s *server) readSigned(w http.ResponseWriter, r *http.Request) (body []byte, status int, text string) {
	const tooLarge = "the body is above 25 MB"
	if r.ContentLength > maxBody {
		return nil, http.StatusRequestEntityTooLarge, tooLarge
	}
	digits, prefixed := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digits)
	if !prefixed || err != nil || len(signature) != sha256.Size {
		return nil, http.StatusUnauthorized, errUnsigned.Error()
	}
	mac := hmac.New(sha256.New, s.secret)
	verify := func() error {
		if !hmac.Equal(mac.Sum(nil), signature) {
			return errUnsigned
		}
		return nil
	}
	// Setting a deadline fails only on a closed connection, whose reads fail too.
	interrupt := func() { _ = http.NewResponseController(w).SetReadDeadline(time.Now()) }
	body, err = s.bodies.read(io.TeeReader(http.MaxBytesReader(w, r.Body, maxBody), mac), interrupt, verify)
	switch {
	case errors.Is(err, errUnsigned):
		return nil, http.StatusUnauthorized, err.Error()
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, http.StatusRequestEntityTooLarge, tooLarge
	case errors.Is(err, errCrowdedOut):
		return nil, http.StatusServiceUnavailable, "the body came too slowly, and " + err.Error()
	case err != nil:
		return nil, http.StatusBadRequest, "the body was cut short"
	}
	return body, 0, ""
}
