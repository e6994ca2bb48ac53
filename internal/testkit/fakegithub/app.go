package fakegithub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// The App that [Server.InstallApp] installs.
const (
	AppID          = 4242
	InstallationID = 77
	AppLogin       = appSlug + "[bot]"

	appSlug = "acme-taintgate"
)

// App is a GitHub App installed on every repository.
type App struct {
	// Key is its private key, as GitHub hands it out.
	Key   []byte
	grant Grant
}

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// InstallApp installs an App whose tokens may do what grant says, or changes
// what they may do.
func (s *Server) InstallApp(grant Grant) *App {
	defer s.lock()()
	grant.Login = AppLogin
	if s.app != nil {
		s.app.grant = grant
		return s.app
	}
	s.app = &App{grant: grant, Key: pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})}
	return s.app
}

func (a *App) signed(token string) bool {
	if a == nil {
		return false
	}
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return appKey().Public(), nil }, jwt.WithValidMethods([]string{"RS256"}))
	return err == nil && claims.Issuer == strconv.Itoa(AppID) && claims.ExpiresAt != nil && time.Until(claims.ExpiresAt.Time) <= 10*time.Minute
}

func (c *call) installation() reply {
	// GitHub's description wants the account to be a user and an enterprise at once.
	account := userJSON("acme").with("acme", "name slug").with(nil, "created_at updated_at")
	return ok(object{
		"id": InstallationID, "app_id": AppID, "app_slug": appSlug, "target_id": 1, "target_type": "Organization",
		"account": account, "repository_selection": "all", "events": []string{}, "permissions": object{},
	}.with(link, "access_tokens_url html_url repositories_url").with(nil, "single_file_name suspended_by suspended_at").
		with(stamp(c.server.now), "created_at updated_at"))
}

func (c *call) accessToken() reply {
	if c.PathValue("installation_id") != strconv.Itoa(InstallationID) {
		return notFound()
	}
	token := fmt.Sprintf("installation-token-%d", c.server.nextID())
	c.server.tokens[token] = &c.server.app.grant
	// Clients judge expiry by their own clock.
	return created(object{"token": token, "expires_at": stamp(time.Now().Add(time.Hour))})
}
