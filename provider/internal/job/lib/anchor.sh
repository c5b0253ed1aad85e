# For a Secret with no ca.crt, as an ACME issuer writes it. A public CA signs for anyone, so trusting it alone would hand the password to anyone.
# The client can neither pin a certificate, nor check another name than the one that it dials. But OpenSSL obeys the name constraints of a
# trusted root, and does not check a root's own signature. So this makes a root with the issuer's key, good for the certificate's names alone.

# hex_of CHAIN N prints the Nth certificate.
hex_of() {
  printf '%s\n' "$1" | tr -d '\r' | awk -v n="$2" '/-----END/ { inside = 0 } inside && seen == n; /-----BEGIN CERTIFICATE/ { inside = ++seen }' |
    base64 -d | od -An -v -tx1 | tr -d ' \n'
}

# anchor CHAIN prints that root. It prints nothing if the chain lacks the issuer's certificate. The fields are those of RFC 5280, in DER.
anchor() {
  anchor_bytes=$(echo "$(hex_of "$1" 1) $(hex_of "$1" 2)" | awk '
    function number(hex,   i, n) { for (i = 1; i <= length(hex); i++) n = 16 * n + index("0123456789abcdef", substr(hex, i, 1)) - 1; return n }
    function head(x,   n) { n = number(substr(x, 3, 2)); return n < 128 ? 4 : 4 + 2 * (n - 128) }
    function size(x) { return 2 * number(head(x) == 4 ? substr(x, 3, 2) : substr(x, 5, head(x) - 4)) }
    function body(x) { return substr(x, head(x) + 1, size(x)) }
    function fields(x, into,   n) {
      for (x = body(x); x != ""; x = substr(x, length(into[n]) + 1)) into[++n] = substr(x, 1, head(x) + size(x))
      return n
    }
    function wrap(tag, x,   n) { n = length(x) / 2; return tag sprintf(n < 128 ? "%02x" : n < 256 ? "81%02x" : n < 65536 ? "82%04x" : "83%06x", n) x }
    function permit(tag, name) { permitted = permitted wrap("30", wrap(tag, name)) }
    function print_bytes(x,   i) { for (i = 1; i < length(x); i += 2) printf "\\0%03o", number(substr(x, i, 2)) }
    {
      ALGORITHM = 3; ISSUER = 4; VALIDITY = 5; SUBJECT = 6; KEY = 7
      fields($1, signed); last = fields(signed[1], leaf)
      if (leaf[ISSUER] == leaf[SUBJECT]) { print_bytes($1); exit }
      fields($2, parent); fields(parent[1], issuer)
      if (issuer[SUBJECT] != leaf[ISSUER]) exit
      # A kind of name that has no constraint is free. So both kinds get one that no server has: the name "invalid", and 0.0.0.0/32.
      permit("82", "696e76616c6964"); permit("87", "00000000ffffffff")
      for (i = fields(body(leaf[last]), extensions); i > 0; i--) {
        value = fields(extensions[i], extension)
        if (extension[1] != "0603551d11") continue
        for (j = fields(body(extension[value]), names); j > 0; j--) {
          name = body(names[j])
          if (names[j] ~ /^82/) permit("82", name ~ /^2a2e/ ? substr(name, 5) : name)
          if (names[j] ~ /^87/) permit("87", name substr("ffffffffffffffffffffffffffffffff", 1, length(name)))
        }
      }
      is_ca = "300f0603551d130101ff040530030101ff"
      constraints = wrap("30", "0603551d1e0101ff" wrap("04", wrap("30", wrap("a0", permitted))))
      root = "a003020102020101" leaf[ALGORITHM] leaf[ISSUER] issuer[VALIDITY] leaf[ISSUER] issuer[KEY] wrap("a3", wrap("30", is_ca constraints))
      print_bytes(wrap("30", wrap("30", root) signed[2] signed[3]))
    }')
  [ -z "$anchor_bytes" ] || printf '%s\n' '-----BEGIN CERTIFICATE-----' "$(printf %b "$anchor_bytes" | base64)" '-----END CERTIFICATE-----'
}
