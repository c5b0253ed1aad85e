package restore

import (
	"fmt"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

func (b *Blueprint) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(b.Notes, text) {
		b.Notes = append(b.Notes, text)
	}
}

// copies is one table on the replicas of one shard of the backup.
type copies struct {
	// all has every replica of the shard. having has those that have the table. distinct has one replica for each different set of rows.
	all, having, distinct []*catalog.BackedUpHost
	definitions           map[*catalog.BackedUpHost]sqltext.Definition
	isReplicated          bool
}

func (b *Blueprint) copiesOf(o *object, shard int) copies {
	c := copies{all: b.shards[shard], definitions: map[*catalog.BackedUpHost]sqltext.Definition{}}
	for _, h := range c.all {
		if t := h.Tables[o.source]; t != nil {
			d, err := sqltext.ParseDefinition(t.Definition)
			if err != nil {
				d = o.model
			}
			c.having, c.definitions[h], c.isReplicated = append(c.having, h), d, c.isReplicated || isReplicated(d) || d.Engine == keeperMap
		}
	}
	for _, h := range c.having {
		own := h.Tables[o.source]
		isLike := func(other *catalog.BackedUpHost) bool {
			// Replicas may have merged the same rows into other files, and a KeeperMap is read once for each host.
			theirs := other.Tables[o.source]
			return o.model.Engine == keeperMap || theirs.Rows == own.Rows && (theirs.Digest == own.Digest || c.isReplicated)
		}
		if own.Rows != 0 && !slices.ContainsFunc(c.distinct, isLike) {
			c.distinct = append(c.distinct, h)
		}
	}
	return c
}

// model is the replica whose definition a host gets if it has no counterpart in the backup.
func (c copies) model() *catalog.BackedUpHost { return slices.Concat(c.distinct, c.having)[0] }

// place decides which host gets which rows.
func (b *Blueprint) place() string {
	for _, o := range b.objects {
		shards := make([]copies, b.Shards)
		isOne, grows, wasReplicated := true, false, false
		for shard := range shards {
			c := b.copiesOf(o, shard)
			shards[shard], isOne, grows = c, isOne && len(c.distinct) <= 1, grows || len(c.all) < b.Replicas
			wasReplicated = wasReplicated || c.isReplicated
		}
		// When the restore adds replicas, only a replicated table keeps their rows the same afterwards.
		converts := hasParts(o.model) && b.HasKeeper && isOne && (b.Converts || grows && !b.AllowsPlain || wasReplicated)
		for shard, c := range shards {
			if c.having == nil {
				continue
			}
			if len(c.distinct) > b.Replicas || len(c.distinct) > 1 && c.isReplicated {
				return b.refuseRows(o, c)
			}
			for _, h := range c.distinct {
				b.Rows[o.final.String()] += max(h.Tables[o.source].Rows, 0)
			}
			b.placeShard(o, c, shard, converts)
		}
		if _, isCounted := b.Rows[o.final.String()]; !isCounted && holdsRows(o.model) {
			b.Rows[o.final.String()] = 0
		}
	}
	return ""
}

func (b *Blueprint) refuseRows(o *object, c copies) string {
	if c.isReplicated {
		return fmt.Sprintf("%s: the replicas of %s were no copies of each other in backup %s, so its rows cannot come back once. Name another backup, or leave its database out",
			b.Input(""), o.source, b.Backup.Name)
	}
	return fmt.Sprintf("%s: %s is not replicated, and backup %s has different rows of it on %d replicas, which %d cannot hold apart. "+
		"Restore onto %[4]d replicas or more, or leave its database out", b.Input(""), o.source, b.Backup.Name, len(c.distinct), b.Replicas)
}

func (b *Blueprint) placeShard(o *object, c copies, shard int, converts bool) {
	// With fewer replicas than the backup, those that go may have the only copy of some rows, or of a definition.
	kept := c.all[:min(len(c.all), b.Replicas)]
	isLost := func(h *catalog.BackedUpHost) bool { return !slices.Contains(kept, h) }
	isMoved := slices.ContainsFunc(c.distinct, isLost) || isLost(c.having[0])
	for replica, host := range b.Shard(shard) {
		var own *catalog.BackedUpHost
		if replica < len(kept) && slices.Contains(c.having, kept[replica]) {
			own = kept[replica]
		}
		like, from := own, own
		switch {
		case appends(o.model) && own == nil && (replica > 0 || !isMoved):
			// A second copy of the view would add each row again.
			continue
		case converts || c.isReplicated:
			like, from = c.model(), c.model()
		case isMoved && replica < len(c.distinct):
			like, from = c.distinct[replica], c.distinct[replica]
		case isMoved, replica >= len(c.all) && hasParts(o.model):
			like, from = c.model(), nil
		case replica >= len(c.all):
			// Such an engine cannot replicate, so each new replica gets a copy to answer from.
			like, from = c.model(), c.model()
		case own == nil:
			continue
		}
		o.pieces = append(o.pieces, &piece{object: o, host: host, Definition: b.adapt(o, c.definitions[like], converts), from: from})
	}
}
