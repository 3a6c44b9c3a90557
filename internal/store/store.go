// Package store writes and reads results as JSON. Unlike encoding/json it keeps
// NaN and Inf, as the strings "NaN", "+Inf" and "-Inf", and it refuses an object
// that lacks a member or has null for one, so that whatever loads is whole.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// An Object lists the members of a JSON object once, for both directions.
type Object []Member

// A Member is a key and a pointer to its value.
type Member struct {
	key    string
	value  any
	strict bool // a list may not be null either
}

// Key returns a member. If it is a list, null counts as empty: version 1 of a fit has that.
func Key(key string, pointer any) Member { return Member{key, pointer, false} }

// Fields returns the exported fields of the struct at pointer, under their own names.
func Fields(pointer any) (o Object) {
	for field, v := range reflect.ValueOf(pointer).Elem().Fields() {
		if field.IsExported() {
			o = append(o, Member{field.Name, v.Addr().Interface(), true})
		}
	}
	return o
}

// MarshalJSON writes the members in their order.
func (o Object) MarshalJSON() (text []byte, err error) {
	text = []byte{'{'}
	for _, member := range o {
		if text, err = encode(fmt.Appendf(text, "%q:", member.key), reflect.ValueOf(member.value).Elem()); err != nil {
			return nil, err
		}
		text = append(text, ',')
	}
	text[len(text)-1] = '}'
	return text, nil
}

// UnmarshalJSON fills in the members, some of them even if it fails.
func (o Object) UnmarshalJSON(data []byte) error { return o.read(data, true) }

// Update is like [Object.UnmarshalJSON] but, as encoding/json does, leaves alone the
// members that are absent or null.
func (o Object) Update(data []byte) error { return o.read(data, false) }

func (o Object) read(data []byte, whole bool) error {
	var found map[string]json.RawMessage
	if err := json.Unmarshal(data, &found); err != nil {
		return err
	}
	for _, member := range o {
		value := found[member.key]
		for key, other := range found {
			if value == nil && strings.EqualFold(key, member.key) {
				value = other
			}
		}
		switch {
		case !whole && (value == nil || string(value) == "null"):
		case value == nil:
			return fmt.Errorf("%q is missing", member.key)
		case member.strict && string(value) == "null":
			return fmt.Errorf("%q is null", member.key)
		default:
			if err := decode(value, reflect.ValueOf(member.value).Elem()); err != nil {
				return fmt.Errorf("%q: %w", member.key, err)
			}
		}
	}
	return nil
}

// isList reports whether v is a slice with no form of its own.
func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice && v.NumMethod() == 0 }

func encode(text []byte, v reflect.Value) (_ []byte, err error) {
	switch {
	case v.Kind() == reflect.Float64 && math.Abs(v.Float()) <= math.MaxFloat64:
		return strconv.AppendFloat(text, v.Float(), 'g', -1, 64), nil
	case v.Kind() == reflect.Float64:
		return fmt.Appendf(text, `"%v"`, v.Float()), nil
	case isList(v):
		text = append(text, '[')
		for i := 0; i < v.Len() && err == nil; i++ {
			if i > 0 {
				text = append(text, ',')
			}
			text, err = encode(text, v.Index(i))
		}
		return append(text, ']'), err
	}
	value, err := json.Marshal(v.Interface())
	return append(text, value...), err
}

// decode leaves an empty list nil.
func decode(data json.RawMessage, v reflect.Value) error {
	switch {
	case isList(v):
		var elements []json.RawMessage
		if err := json.Unmarshal(data, &elements); err != nil || len(elements) == 0 {
			return err
		}
		v.Set(reflect.MakeSlice(v.Type(), len(elements), len(elements)))
		for i, element := range elements {
			if err := decode(element, v.Index(i)); err != nil {
				return err
			}
		}
		return nil
	case string(data) == "null":
		return errors.New("it is null")
	case v.Kind() == reflect.Float64:
		text := string(data)
		if text == `"NaN"` || text == `"+Inf"` || text == `"-Inf"` {
			text = text[1 : len(text)-1]
		}
		number, err := strconv.ParseFloat(text, 64)
		v.SetFloat(number)
		if err != nil {
			return fmt.Errorf("%.30q is not a number", text)
		}
		return nil
	case v.Kind() == reflect.Struct && len(Fields(v.Addr().Interface())) == v.NumField(): // a plain record
		return Fields(v.Addr().Interface()).UnmarshalJSON(data)
	}
	return json.Unmarshal(data, v.Addr().Interface())
}
