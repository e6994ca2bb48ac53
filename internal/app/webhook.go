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

const (
	// maxBody is the most that GitHub sends.
	maxBody = 25 << 20
	// A body is read before its signature can be checked. Few bodies above bulky
	// are read at once, so that strangers cannot fill the memory with them.
	bulky      = 1 << 20
	bulkySlots = 2
)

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
	news, err := readDelivery(r.Header.Get("X-GitHub-Event"), body, s.installations.knownLogin())
	if err != nil {
		return http.StatusBadRequest, "the body is not that event's JSON"
	}
	if len(news.tasks) == 0 {
		return http.StatusOK, "ignored"
	}
	if err := s.intake.store(news); err != nil {
		s.log.Error("a delivery was not stored; the next sweep makes up for it", "error", err)
		return http.StatusServiceUnavailable, "the database does not answer"
	}
	return http.StatusAccepted, "stored"
}

// readSigned returns the body, or the status and text of a refusal.
func (s *server) readSigned(w http.ResponseWriter, r *http.Request) (body []byte, status int, text string) {
	const tooLarge, unsigned = "the body is above 25 MB", "X-Hub-Signature-256 does not match the webhook secret"
	if r.ContentLength > maxBody {
		return nil, http.StatusRequestEntityTooLarge, tooLarge
	}
	digits, prefixed := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digits)
	if !prefixed || err != nil || len(signature) != sha256.Size {
		return nil, http.StatusUnauthorized, unsigned
	}
	if r.ContentLength < 0 || r.ContentLength > bulky {
		select {
		case s.bulky <- struct{}{}:
			defer func() { <-s.bulky }()
		case <-time.After(storeTimeout):
			return nil, http.StatusServiceUnavailable, "too many large deliveries at once"
		}
	}
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, http.StatusRequestEntityTooLarge, tooLarge
	} else if err != nil {
		return nil, http.StatusBadRequest, "the body was cut short"
	}
	mac := hmac.New(sha256.New, s.secret)
	if mac.Write(body); !hmac.Equal(mac.Sum(nil), signature) {
		return nil, http.StatusUnauthorized, unsigned
	}
	return body, 0, ""
}
