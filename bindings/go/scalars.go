package queuecontract

// Sets a string, a bool or a number from a message, unless its type would change the value.

import (
	"math"
	"reflect"
	"strconv"
	"strings"
)

func (r *reader) scalar(v reflect.Value) bool {
	switch op, isString := r.op(), v.Kind() == reflect.String; {
	case isString && (op == opString || op == opDigits || op == opDate):
		v.SetString(string(r.text()))
		if op == opDate {
			r.word()
			r.word()
		}
		return true
	case op == opBareDigits && v.CanFloat():
		return parseFloat(string(r.text()), v)
	case op == opDigits || op == opBareDigits:
		return parseInteger(string(r.text()), v)
	case op == opInteger && v.CanFloat():
		return setFloat(v, float64(int64(r.word())))
	case op == opInteger:
		return setInteger(v, int64(r.word()))
	case op == opFloat && v.CanFloat():
		return setFloat(v, math.Float64frombits(r.word()))
	case (op == opTrue || op == opFalse) && v.Kind() == reflect.Bool:
		v.SetBool(op == opTrue)
		return true
	}
	return false
}

// setFloat lets a float32 round a fraction, though not to zero. A whole number must be the float32's
// exact value or its shortest spelling, which is what a producer in Go writes.
func setFloat(v reflect.Value, number float64) bool {
	v.SetFloat(number)
	held := v.Float()
	if held == number || number != math.Trunc(number) {
		return held != 0 || number == 0
	}
	shortest, _ := strconv.ParseFloat(strconv.FormatFloat(held, 'e', -1, 32), 64)
	return shortest == number
}

// parseFloat applies the rules of setFloat to a JSON number that a double may not hold either.
func parseFloat(text string, v reflect.Value) bool {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !setFloat(v, number) {
		return false
	}
	if !strings.ContainsAny(text, ".eE") {
		spelled := func(decimals int) string { return strconv.FormatFloat(v.Float(), 'f', decimals, v.Type().Bits()) }
		return text == spelled(-1) || text == spelled(0)
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	return number != 0 || !strings.ContainsAny(mantissa, "123456789")
}

func setInteger(v reflect.Value, number int64) bool {
	if v.CanInt() {
		v.SetInt(number)
		return !v.OverflowInt(number)
	}
	if v.CanUint() && number >= 0 {
		v.SetUint(uint64(number))
		return !v.OverflowUint(uint64(number))
	}
	return false
}

func parseInteger(text string, v reflect.Value) bool {
	switch {
	case v.CanInt():
		number, err := strconv.ParseInt(text, 10, 64)
		return err == nil && setInteger(v, number)
	case v.CanUint():
		number, err := strconv.ParseUint(text, 10, v.Type().Bits())
		v.SetUint(number)
		return err == nil
	}
	return false
}
