package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

const (
	dataDir = "/var/lib/clickhouse"
	logDir  = "/var/log/clickhouse-server"
	uid     = 101
)

// supervise restarts the engine when its configuration changes, because it cannot reload.
// When the engine ends by itself, as on SYSTEM SHUTDOWN, so does the container.
func supervise() error {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	serveTLS(readConfig())
	for {
		loaded := readConfig()
		engine, err := start(loaded)
		if err != nil {
			return err
		}
		exited := make(chan error, 1)
		go func() { exited <- engine.Wait() }()
		for loaded.serves(readConfig()) {
			select {
			case err := <-exited:
				return err
			case <-stop:
				_ = engine.Process.Signal(syscall.SIGTERM)
				return <-exited
			case <-time.After(time.Second):
			}
		}
		log.Print("lab: the configuration changed; restarting the engine")
		_ = engine.Process.Kill()
		<-exited
		// SYSTEM SHUTDOWN signals this process too. If that were lost here, the operator would wait for a restart in vain.
		if len(stop) > 0 {
			return nil
		}
	}
}

func start(files config) (*exec.Cmd, error) {
	// `default` is attached anew at each start. So are the system logs, whose old folders would block them.
	for _, stale := range []string{"metadata/default.sql", "data/system"} {
		if err := os.RemoveAll(filepath.Join(dataDir, stale)); err != nil {
			return nil, err
		}
	}
	configFile, err := files.write()
	if err != nil {
		return nil, err
	}
	prepare, options := "default-on-volume.sql", []string(nil)
	if files.mentions("<database_disk>") {
		// There the definition of `default` cannot be removed, so the engine's overlay takes another name.
		// Unlike a server, it looks for definitions only if this folder exists.
		prepare, options = "default-in-bucket.sql", []string{"--", "--default_database=overlay"}
		if err := os.MkdirAll(filepath.Join(dataDir, "metadata"), 0o755); err != nil {
			return nil, err
		}
	}
	// The engine serves until its query files run out, and the last is a pipe that nobody writes to.
	// An endless query would show in system.processes, which the operator waits to drain before a restart.
	engine := exec.Command("/proc/self/exe", append([]string{
		"engine", "--path", dataDir, "--config-file", configFile,
		"--listen_host", files.listenHost(), "--http_port", "8123", "--tcp_port", "9000",
		"--queries-file", "/usr/share/lab/" + prepare, "/usr/share/lab/start.sql", "/usr/share/lab/forever",
	}, options...)...)
	engine.Stdout, engine.Stderr = os.Stdout, os.Stderr
	// Like the real image: started as root, it takes over its folders and then becomes uid 101.
	if os.Getuid() == 0 {
		if err := errors.Join(os.Chown(dataDir, uid, uid), os.Chown(logDir, uid, uid)); err != nil {
			return nil, err
		}
		engine.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
	}
	return engine, engine.Start()
}
