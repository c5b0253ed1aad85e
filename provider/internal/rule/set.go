package rule

import "slices"

// Set holds paths, each of which stands for its whole subtree. The zero value is empty.
type Set struct {
	members map[Path]bool
	parents map[Path]bool
}

// Add puts p in the set.
func (s *Set) Add(p Path) {
	if s.members == nil {
		s.members, s.parents = map[Path]bool{}, map[Path]bool{}
	}
	s.members[p] = true
	for parent := range p.ancestors() {
		s.parents[parent] = true
	}
}

// Has reports whether p itself was added.
func (s *Set) Has(p Path) bool { return s.members[p] }

// Above returns the outermost member that contains p and is not p.
func (s *Set) Above(p Path) (Path, bool) {
	for parent := range p.ancestors() {
		if s.members[parent] {
			return parent, true
		}
	}
	return "", false
}

// Touches reports whether one of paths is a member, lies inside one or contains one.
func (s *Set) Touches(paths ...Path) bool {
	return slices.ContainsFunc(paths, func(p Path) bool {
		_, inside := s.Above(p)
		return inside || s.members[p] || s.parents[p]
	})
}

// Marks says which inputs were given, are unknown or are secret. The plain struct that they are decoded into cannot say that.
type Marks struct {
	Given      Set // written by the user, so not a default
	Unknown    Set // an Output that has no value yet
	Secret     Set
	SecretKeys Set // secret maps, whose keys a path would give away
}
