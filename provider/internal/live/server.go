package live

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	// greetingLimit is how long a route may take to show that it works.
	greetingLimit = 10 * time.Second
	// queryLimit is the timeout of a query that is not marked IsLong. A query that uses Keeper hangs while Keeper is unreachable.
	queryLimit = 2 * time.Minute
)

// Login is how the plugin logs in to a cluster's servers.
type Login struct {
	User, Password string
	IsSecure       bool
}

// Server is one server, reached over HTTP. It implements SQL.
type Server struct {
	kube  *Kube
	port  Port
	login Login

	mutex sync.Mutex
	// client is nil until a route has been found to work, and again after that route has failed.
	client *http.Client
	served atomic.Pointer[[]*x509.Certificate]
}

// Server returns the server in a pod. It sends nothing.
func (k *Kube) Server(pod string, login Login) *Server {
	port := Port{Pod: pod, Container: spec.ServerContainer, Number: names.HTTPPort}
	if login.IsSecure {
		port.Number = names.HTTPSPort
	}
	return &Server{kube: k, port: port, login: login}
}

// Close ends the connections to the server.
func (s *Server) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.client != nil {
		s.client.CloseIdleConnections()
		s.client = nil
	}
}

// Certificates is the chain that the server has shown last. It is nil before the first secure connection.
func (s *Server) Certificates() []*x509.Certificate {
	if served := s.served.Load(); served != nil {
		return *served
	}
	return nil
}

func (s *Server) address(path string) string {
	if s.login.IsSecure {
		return "https://" + s.port.Pod + path
	}
	return "http://" + s.port.Pod + path
}

// Greet fails unless a route leads to the server. It needs no login.
func (s *Server) Greet(ctx context.Context) error {
	_, err := s.connect(ctx)
	return err
}

// connect finds a route with a request that changes nothing, so that no statement is ever sent twice.
func (s *Server) connect(ctx context.Context) (*http.Client, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	err := s.kube.firstRoute(func(route Route) error {
		client := &http.Client{Transport: &http.Transport{
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
				ctx, cancel := context.WithTimeout(ctx, greetingLimit)
				defer cancel()
				return route(ctx, s.port)
			},
			// The route ends at the pod's own loopback address, and the Kubernetes API has already authenticated that pod. Verifying the
			// certificate would add nothing, so it is only recorded for Certificates.
			TLSClientConfig: &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
				s.served.Store(&state.PeerCertificates)
				return nil
			}},
			// Some versions close an idle connection after 3 seconds. Close it sooner here, because a statement
			// sent at that moment would be lost.
			IdleConnTimeout: 2 * time.Second,
		}}
		ctx, cancel := context.WithTimeout(ctx, greetingLimit)
		defer cancel()
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address("/ping"), nil)
		if err != nil {
			return err
		}
		if _, _, err := exchange(client, request); err != nil {
			return err
		}
		s.client = client
		return nil
	})
	return s.client, err
}

func exchange(client *http.Client, request *http.Request) (status int, body []byte, err error) {
	response, err := client.Do(request)
	if failed, hasURL := errors.AsType[*url.Error](err); hasURL {
		return 0, nil, failed.Err // the URL holds the query's parameters
	}
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

func (s *Server) send(ctx context.Context, query Query, options map[string]string) ([]byte, error) {
	client, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	settings := spec.OwnQuerySettings()
	if query.IsUsers {
		clear(settings)
	}
	// Without this, an error can follow the status 200.
	settings["wait_end_of_query"] = "1"
	// Buffer the answer in memory. The server would otherwise buffer it in a file, and could not answer while its volume is full.
	settings["buffer_size"] = "67108864"
	maps.Copy(settings, options)
	maps.Copy(settings, query.Settings)
	values := url.Values{}
	for name, value := range settings {
		values.Set(name, value)
	}
	for name, value := range query.Params {
		values.Set("param_"+name, escaper.Replace(value))
	}
	if !query.IsLong {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, queryLimit)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address("/?"+values.Encode()), strings.NewReader(query.Text))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(cmp.Or(query.User, s.login.User), s.login.Password)
	status, body, err := exchange(client, request)
	if err != nil {
		s.Close()
		return nil, err
	}
	if status != http.StatusOK {
		return nil, ParseError(strings.ReplaceAll(string(body), s.login.Password, "[secret]"))
	}
	return body, nil
}

// Select implements SQL.
func (s *Server) Select(ctx context.Context, into any, query Query) error {
	body, err := s.send(ctx, query, map[string]string{
		"default_format": "JSON", "output_format_json_quote_64bit_integers": "0", "output_format_write_statistics": "0",
		"http_write_exception_in_output_format": "0",
		// With these two, a query ends when we stop waiting for it.
		"readonly": "2", "cancel_http_readonly_queries_on_client_close": "1",
	})
	if err != nil {
		return err
	}
	// The format is JSON and not JSONEachRow, because a truncated JSON document fails to parse, while missing lines would go unnoticed.
	var answer struct{ Data json.RawMessage }
	if err := json.Unmarshal(body, &answer); err != nil {
		return fmt.Errorf("its answer cannot be read: %w", err)
	}
	return json.Unmarshal(answer.Data, into)
}

// Exec implements SQL.
func (s *Server) Exec(ctx context.Context, statements ...Query) error {
	var session map[string]string
	if len(statements) > 1 {
		session = map[string]string{"session_id": "pulumi-" + rand.Text(), "session_timeout": "30"}
	}
	for _, statement := range statements {
		if _, err := s.send(ctx, statement, session); err != nil {
			return err
		}
	}
	return nil
}
