package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// sampling is a flag's number, which stays nil unless it is given.
type sampling struct {
	value *float64
	max   float64
}

func (s *sampling) Type() string { return "number" }

func (s *sampling) String() string { return "" }

func (s *sampling) Set(typed string) error {
	value, err := strconv.ParseFloat(typed, 64)
	if inRange := value >= 0 && value <= s.max; err != nil || !inRange {
		return fmt.Errorf("it takes a number from 0 to %g, such as 0.7", s.max)
	}
	s.value = &value
	return nil
}

// variables are a pattern's values, each given as Fabric's NAME:VALUE or as chat's
// NAME=VALUE. The # that Fabric's help puts first is dropped.
type variables map[string]string

func (v variables) Type() string { return "name:value" }

func (v variables) String() string { return "" }

func (v variables) Set(typed string) error {
	typed = strings.TrimPrefix(typed, "#")
	cut := strings.IndexAny(typed, ":=")
	if cut < 1 {
		return errors.New("write it as in -v=role:chef")
	}
	v[strings.TrimSpace(typed[:cut])] = typed[cut+1:]
	return nil
}
