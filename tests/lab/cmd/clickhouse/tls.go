package main

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
)

func (c config) value(element string) string {
	pattern := regexp.MustCompile("<" + element + ">([^<]+)</" + element + ">")
	for _, file := range c {
		if match := pattern.FindStringSubmatch(file); match != nil && match[1] != "0" {
			return match[1]
		}
	}
	return ""
}

// listenHost shuts the plain ports to other pods if the configuration removes them.
func (c config) listenHost() string {
	if c.mentions(`<tcp_port remove="1"/>`) && c.mentions(`<http_port remove="1"/>`) {
		return "127.0.0.1"
	}
	return "0.0.0.0"
}

// serveTLS ends TLS in front of the engine, which cannot, on the configured ports and with the configured certificate.
// It shows that clients find and trust those, and nothing about ClickHouse's own handshake.
func serveTLS(files config) {
	certificate, err := tls.LoadX509KeyPair(files.value("certificateFile"), files.value("privateKeyFile"))
	if err != nil {
		return
	}
	listen := func(element string) net.Listener {
		listener, err := tls.Listen("tcp", ":"+files.value(element), &tls.Config{Certificates: []tls.Certificate{certificate}})
		if err != nil {
			log.Fatal(err)
		}
		return listener
	}
	go func() {
		log.Fatal(http.Serve(listen("https_port"), httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:8123"})))
	}()
	go func() {
		for native := listen("tcp_port_secure"); ; {
			if client, err := native.Accept(); err == nil {
				go relay(client)
			}
		}
	}()
}

func relay(client net.Conn) {
	defer client.Close()
	engine, err := net.Dial("tcp", "127.0.0.1:9000")
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(engine, client)
		_ = engine.Close()
	}()
	_, _ = io.Copy(client, engine)
}
