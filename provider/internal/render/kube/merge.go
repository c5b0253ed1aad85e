package kube

import (
	"maps"
	"slices"
)

// NameOf returns the name of an entry of a list, or nothing.
func NameOf(entry any) string {
	block, _ := entry.(Tree)
	name, _ := block["name"].(string)
	return name
}

// MergeByName is Merge, except that a list of named entries is merged entry by entry.
func MergeByName(base, over Tree) Tree {
	return mergeWith(base, over, func(base, over List) List {
		if slices.ContainsFunc(slices.Concat(base, over), func(entry any) bool { return NameOf(entry) == "" }) {
			return over
		}
		merged := slices.Clone(base)
		for _, entry := range over {
			if i := slices.IndexFunc(merged, func(other any) bool { return NameOf(other) == NameOf(entry) }); i >= 0 {
				merged[i] = MergeByName(merged[i].(Tree), entry.(Tree))
			} else {
				merged = append(merged, entry)
			}
		}
		return merged
	})
}

// Merge lays over on top of base, map by map. A null removes a key.
func Merge(base, over Tree) Tree {
	return mergeWith(base, over, func(_, over List) List { return over })
}

func mergeWith(base, over Tree, lists func(base, over List) List) Tree {
	merged := maps.Clone(base)
	for key, value := range over {
		baseMap, isBaseMap := merged[key].(Tree)
		overMap, isOverMap := value.(Tree)
		baseList, isBaseList := merged[key].(List)
		overList, isOverList := value.(List)
		switch {
		case value == nil:
			delete(merged, key)
		case isBaseMap && isOverMap:
			merged[key] = mergeWith(baseMap, overMap, lists)
		case isBaseList && isOverList:
			merged[key] = lists(baseList, overList)
		default:
			merged[key] = value
		}
	}
	return merged
}
