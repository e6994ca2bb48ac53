package odb

import (
	"bytes"
	"compress/zlib"
	"errors"
	"testing"
)

func FuzzLoose(f *testing.F) {
	for _, seed := range []string{"blob 2\x00hi", "blob 1\x00hi", "tree 99999999999\x00", "blob -1\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, plain []byte) {
		var file bytes.Buffer
		z, _ := zlib.NewWriterLevel(&file, zlib.NoCompression)
		if _, err := z.Write(plain); errors.Join(err, z.Close()) != nil {
			t.Fatal(err)
		}
		o, err := decodeLoose(&file, 100)
		_, content, _ := bytes.Cut(plain, []byte{0})
		if err == nil && (!bytes.HasPrefix(content, o.Data) || o.Truncated() == (o.Size <= 100) || !o.Truncated() && len(content) != len(o.Data)) {
			t.Fatalf("got %+v", o)
		}
	})
}

func TestALooseObjectIsNeverADelta(t *testing.T) {
	for kind, valid := range map[string]bool{"blob": true, "ofs-delta": false, "ref-delta": false, "any": false} {
		var file bytes.Buffer
		z := zlib.NewWriter(&file)
		if _, err := z.Write([]byte(kind + " 2\x00hi")); errors.Join(err, z.Close()) != nil {
			t.Fatal(err)
		}
		if _, err := decodeLoose(&file, 100); (err == nil) != valid {
			t.Errorf("%s gave %v", kind, err)
		}
	}
}
