package catalog

// The file current is one line: the format version, the generation, and the
// CRC-32 (IEEE) of what precedes it, in hexadecimal.
//
//	1 0000000000000042 3aabed95

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"strings"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
)

func withChecksum(fields string) string {
	return fmt.Sprintf("%s%08x\n", fields, crc32.ChecksumIEEE([]byte(fields)))
}

func pointerTo(generation uint64) []byte {
	return []byte(withChecksum(fmt.Sprintf("%d %s ", formatVersion, generationName(generation))))
}

// published reads the pointer; it gives 0 before the first checkpoint.
func (f folder) published(d disk.Disk) (generation uint64, err error) {
	data, err := disk.ReadFile(d, f.current())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	line := string(data)
	fields := line[:strings.LastIndexByte(line, ' ')+1]
	var version uint64
	if line == withChecksum(fields) {
		_, _ = fmt.Sscanf(fields, "%d %d", &version, &generation) // what is not read stays 0
	}
	if err := codec.CheckVersion(version, formatVersion); err != nil {
		return 0, fmt.Errorf("%s: %w", f.current(), err)
	} else if generation == 0 {
		return 0, fmt.Errorf("%s is %w", f.current(), codec.ErrCorrupt)
	}
	return generation, nil
}
