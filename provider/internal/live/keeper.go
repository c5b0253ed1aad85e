package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"
	"golang.org/x/sync/errgroup"
)

// Tree is a session with Keeper, in which paths are those that a cluster's servers see.
type Tree struct {
	conn *zk.Conn
	root string
}

// Errors of a Tree that callers tell apart.
var (
	ErrNoNode = zk.ErrNoNode
	ErrNoAuth = zk.ErrNoAuth
)

// OpenTree connects to the first of some members that answers. Each identity is a user:password, and the session has the rights of all.
// It ends with the context.
func (k *Kube) OpenTree(ctx context.Context, members []Port, root string, identities ...string) (*Tree, error) {
	failed := errors.New("no member is running")
	for _, member := range members {
		tree := &Tree{root: root}
		if failed = k.firstRoute(func(route Route) (err error) {
			tree.conn, err = openSession(ctx, route, member, identities)
			return err
		}); failed == nil {
			context.AfterFunc(ctx, tree.conn.Close)
			return tree, nil
		}
	}
	return nil, failed
}

func openSession(ctx context.Context, route Route, member Port, identities []string) (*zk.Conn, error) {
	// The zk library would redial forever. Instead the first failure is kept as the cause and returned, and the caller starts again.
	cause := make(chan error, 1)
	fail := func(err error) {
		select {
		case cause <- err:
		default:
		}
	}
	conn, _, err := zk.Connect([]string{"member"}, 30*time.Second, zk.WithHostProvider(&oneMember{}), zk.WithLogger(log.New(io.Discard, "", 0)),
		zk.WithDialer(func(string, string, time.Duration) (net.Conn, error) {
			dialing, cancel := context.WithTimeout(ctx, greetingLimit)
			defer cancel()
			conn, err := route(dialing, member)
			if err != nil {
				fail(err)
			}
			return watched{conn, fail}, err
		}))
	if err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() {
		_, err := conn.Sync("/")
		for _, identity := range identities {
			if err == nil && identity != "" {
				err = conn.AddAuth("digest", []byte(identity))
			}
		}
		done <- err
	}()
	select {
	case err = <-done:
	case err = <-cause:
	case <-time.After(greetingLimit):
		err = errors.New("it does not answer")
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// watched reports why a connection has ended.
type watched struct {
	net.Conn
	fail func(error)
}

func (w watched) Read(b []byte) (int, error) {
	n, err := w.Conn.Read(b)
	if err != nil {
		w.fail(err)
	}
	return n, err
}

// oneMember is a zk.HostProvider that does no DNS lookup. After a failed dial it reports a retry, which makes the
// library fail the waiting requests.
type oneMember struct{ hasFailed bool }

func (*oneMember) Init([]string) error { return nil }
func (*oneMember) Len() int            { return 1 }
func (m *oneMember) Connected()        { m.hasFailed = false }
func (m *oneMember) Next() (_ string, isRetry bool) {
	isRetry, m.hasFailed = m.hasFailed, true
	return "member", isRetry
}

// Close ends the session.
func (t *Tree) Close() { t.conn.Close() }

func (t *Tree) full(node string) string { return path.Join("/", t.root, node) }

// Get returns a node's value.
func (t *Tree) Get(node string) (string, error) {
	value, _, err := t.conn.Get(t.full(node))
	return string(value), err
}

// Children lists the names below a node.
func (t *Tree) Children(node string) ([]string, error) {
	names, _, err := t.conn.Children(t.full(node))
	return names, err
}

// ID identifies the tree by the transaction and the time at which its node /clickhouse was created. It is empty if no
// server has created that node yet.
func (t *Tree) ID() (string, error) {
	isThere, stat, err := t.conn.Exists(t.full("/clickhouse"))
	if !isThere {
		return "", err
	}
	return fmt.Sprint(stat.Czxid, "-", stat.Ctime/1000), err
}

// Empty deletes every node below the root, the deepest first.
func (t *Tree) Empty() error {
	var mutex sync.Mutex
	levels := map[int][]string{}
	err := t.Walk(func(node string) (bool, error) {
		mutex.Lock()
		defer mutex.Unlock()
		depth := strings.Count(strings.TrimSuffix(node, "/"), "/")
		levels[depth] = append(levels[depth], node)
		return true, nil
	})
	for depth := len(levels) - 1; depth > 0 && err == nil; depth-- {
		var group errgroup.Group
		group.SetLimit(mostInFlight)
		for _, node := range levels[depth] {
			group.Go(func() error {
				if err := t.conn.Delete(t.full(node), -1); !errors.Is(err, zk.ErrNoNode) {
					return err
				}
				return nil
			})
		}
		err = group.Wait()
	}
	return err
}

// Access says who may do what with a node.
type Access []zk.ACL

// AccessFor returns an ACL that gives every right to the identities. If all of them are empty, it gives every right to everyone.
func AccessFor(identities ...string) (access Access) {
	for _, identity := range identities {
		if user, password, isLogin := strings.Cut(identity, ":"); isLogin {
			access = append(access, zk.DigestACL(zk.PermAll, user, password)...)
		}
	}
	if access == nil {
		return zk.WorldACL(zk.PermAll)
	}
	return access
}

// AndReaders also lets everyone read.
func (a Access) AndReaders() Access { return append(zk.WorldACL(zk.PermRead), a...) }

// Put gives a node a value, and makes it and its parents if they are missing.
func (t *Tree) Put(node, value string, access Access) error {
	_, err := t.conn.Create(t.full(node), []byte(value), zk.FlagPersistent, access)
	if errors.Is(err, zk.ErrNoNode) && path.Dir(node) != node {
		if err = t.Put(path.Dir(node), "", access); err == nil {
			_, err = t.conn.Create(t.full(node), []byte(value), zk.FlagPersistent, access)
		}
	}
	if errors.Is(err, zk.ErrNodeExists) {
		_, err = t.conn.Set(t.full(node), []byte(value), -1)
	}
	return err
}

// SetAccess replaces the rights to one node.
func (t *Tree) SetAccess(node string, access Access) error {
	_, err := t.conn.SetACL(t.full(node), access, -1)
	return err
}

// mostInFlight is how many requests run at once. They share one connection, and sending many hides its latency.
const mostInFlight = 128

// Walk visits the root and every node below it, a level at a time, except Keeper's own system nodes. visit says whether to descend below a
// node, and is called from many goroutines. A node that is deleted during the walk is skipped.
func (t *Tree) Walk(visit func(node string) (goesBelow bool, err error)) error {
	for level := []string{"/"}; len(level) > 0; {
		below := make([][]string, len(level))
		group, ctx := errgroup.WithContext(context.Background())
		group.SetLimit(mostInFlight)
		for i, node := range level {
			if full := t.full(node); full == "/keeper" || full == "/zookeeper" || ctx.Err() != nil {
				continue
			}
			group.Go(func() error {
				goesBelow, err := visit(node)
				if err == nil && goesBelow {
					below[i], err = t.Children(node)
				}
				if errors.Is(err, zk.ErrNoNode) {
					return nil
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		parents := level
		level = nil
		for i, names := range below {
			for _, name := range names {
				level = append(level, path.Join(parents[i], name))
			}
		}
	}
	return nil
}
