package spec

import (
	_ "crypto/sha256" // the parser takes only digests whose hash is linked in

	"github.com/distribution/reference"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// imageForm is one way in which an input names an image.
type imageForm struct {
	// isBare is set if the image must have neither a tag nor a digest.
	isBare bool
	// problem is the message that follows the user's text.
	problem rule.Public
}

var (
	repository = imageForm{
		true,
		"is not an image repository. Write it as registry.example.com/clickhouse-server, with no scheme, tag or digest: the tag is version.",
	}
	taggedImage = imageForm{
		false,
		"is not an image with a tag. Write it as registry.example.com/aws-cli:2.36.47.",
	}
)

func (f imageForm) check(on rule.Rule, text string) {
	parsed, _ := reference.Parse(text)
	if named, isImage := parsed.(reference.Named); !isImage || reference.IsNameOnly(named) != f.isBare {
		on.Refuse("%q %s", text, f.problem)
	}
}
