package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/xml"
	"os"
)

// trust reads openSSL/client from the client's configuration file. Without one, it trusts no certificate.
func trust(configFile string) *tls.Config {
	var config struct {
		CA         string `xml:"openSSL>client>caConfig"`
		ChecksName bool   `xml:"openSSL>client>extendedVerification"`
	}
	roots := x509.NewCertPool()
	if configFile != "" {
		text, err := os.ReadFile(configFile)
		check(err)
		check(xml.Unmarshal(text, &config))
		text, err = os.ReadFile(config.CA)
		check(err)
		roots.AppendCertsFromPEM(text)
	}
	if config.ChecksName {
		return &tls.Config{RootCAs: roots}
	}
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots})
		return err
	}}
}
