package redis

// A stream is a sorted set of packs. All scores are zero, so Redis orders the
// packs by their bytes. Numbers are big-endian.
//
//	pack   the position of its last entry (8 bytes), then its entries
//	entry  position (8 bytes), length of the rest (4), offset (uvarint), body
//
// Packs spread the cost of a member, about 100 bytes, over a dozen records.
// Redis's own streams are as compact, but XDEL only marks an entry, and an
// erased user's id would stay in memory and in every snapshot.

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
)

// packBytes is small because a lone record rewrites the last pack, and that is what Redis logs and replicates.
const packBytes = 1000

const positionBytes, entryHeaderBytes = 8, 12

// packFunctions opens the scripts that change packs. Lua's numbers cannot hold
// a position, and its < on strings follows the locale.
const packFunctions = `
local function less(a, b)
  local aHigh, aLow = struct.unpack('>I4I4', a)
  local bHigh, bLow = struct.unpack('>I4I4', b)
  return aHigh < bHigh or aHigh == bHigh and aLow < bLow
end

local function filter(pack, keep)
  local kept, at = {''}, 9
  while at <= #pack do
    local position, last = pack:sub(at, at + 7), at + 11 + struct.unpack('>I4', pack, at + 8)
    if keep(position) then
      kept[1], kept[#kept + 1] = position, pack:sub(at, last)
    end
    at = last + 1
  end
  return table.concat(kept)
end

local function filterAt(key, position, keep)
  local pack = redis.call('ZRANGEBYLEX', key, '[' .. position, '+', 'LIMIT', 0, 1)[1]
  local rest = pack and filter(pack, keep)
  if rest ~= pack then
    redis.call('ZREM', key, pack)
    if rest ~= '' then
      redis.call('ZADD', key, 0, rest)
    end
  end
end

local function delete(key, target)
  filterAt(key, target, function(position) return position ~= target end)
end
`

// appendScript takes the writer's end key and the streams; then the previous
// and the new end (empty for Append), the size of a pack, and pairs of a key's
// number and either a pack or a position to delete. It returns the stored end if
// that is behind, and otherwise whether it may have created a stream. The end key
// outlives a writer's last record by a day.
//
// Redis checks its memory limit only at a script's first write, so that must be
// one that adds. The script is then never refused halfway.
var appendScript = goredis.NewScript(packFunctions + `
if ARGV[1] ~= '' then
  local stored = redis.call('GET', KEYS[1]) or string.rep('\0', 8)
  if less(stored, ARGV[1]) then
    return stored
  elseif not less(stored, ARGV[2]) then
    return #ARGV > 3 and 1 or 0
  end
  redis.call('SET', KEYS[1], ARGV[2], 'EX', 86400)
end
local created = 0
for i = 4, #ARGV, 2 do
  local key, pack = KEYS[tonumber(ARGV[i])], ARGV[i + 1]
  if #pack == 8 then
    delete(key, pack)
  else
    local last = redis.call('ZRANGE', key, -1, -1)[1]
    if not last then
      created = 1
    elseif not less(last, pack:sub(9, 16)) then
      pack = filter(pack, function(position) return less(last, position) end)
    end
    if pack ~= '' and last and #last + #pack <= tonumber(ARGV[3]) then
      redis.call('ZADD', key, 0, pack:sub(1, 8) .. last:sub(9) .. pack:sub(9))
      redis.call('ZREM', key, last)
    elseif pack ~= '' then
      redis.call('ZADD', key, 0, pack)
    end
  end
end
return created`)

// trimScript returns whether the stream is gone.
var trimScript = goredis.NewScript(packFunctions + `
redis.call('ZREMRANGEBYLEX', KEYS[1], '-', '(' .. ARGV[1])
filterAt(KEYS[1], ARGV[1], function(position) return not less(position, ARGV[1]) end)
return 1 - redis.call('EXISTS', KEYS[1])`)

var deleteScript = goredis.NewScript(packFunctions + `
for _, position in ipairs(ARGV) do
  delete(KEYS[1], position)
end
return 0`)

// readScript returns the packs that end in a range, and the one after them, which
// may begin in it. It is sent whole, since a pipeline cannot load a missing script.
const readScript = `
local key, from, past, limit = KEYS[1], '[' .. ARGV[1], '(' .. ARGV[2], tonumber(ARGV[3])
local reverse = ARGV[4] == '1'
local packs = reverse and redis.call('ZREVRANGEBYLEX', key, past, from, 'LIMIT', 0, limit)
  or redis.call('ZRANGEBYLEX', key, from, past, 'LIMIT', 0, limit)
if reverse or #packs < limit then
  packs[#packs + 1] = redis.call('ZRANGEBYLEX', key, '[' .. ARGV[2], '+', 'LIMIT', 0, 1)[1]
end
return packs`

func positionKey(position store.Position) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(position))
}

// pack returns the packs of those entries that belong to a stream.
func pack(stream store.Stream, entries []store.Entry) (packs [][]byte) {
	for _, entry := range entries {
		if entry.Stream != stream {
			continue
		}
		var offset [binary.MaxVarintLen64]byte
		offsetBytes := binary.PutUvarint(offset[:], uint64(entry.Offset))
		length := offsetBytes + len(entry.Body)
		if len(packs) == 0 || len(packs[len(packs)-1])+entryHeaderBytes+length > packBytes {
			packs = append(packs, make([]byte, positionBytes, min(packBytes, positionBytes+len(entries)*(entryHeaderBytes+length))))
		}
		last := packs[len(packs)-1]
		binary.BigEndian.PutUint64(last, uint64(entry.Position))
		last = binary.BigEndian.AppendUint64(last, uint64(entry.Position))
		last = binary.BigEndian.AppendUint32(last, uint32(length))
		packs[len(packs)-1] = append(append(last, offset[:offsetBytes]...), entry.Body...)
	}
	return packs
}

// unpack appends the entries of a pack that lie in a range.
func unpack(entries []store.Entry, r store.Range, pack []byte) ([]store.Entry, error) {
	rest := pack[min(positionBytes, len(pack)):]
	for len(rest) >= entryHeaderBytes {
		position, length := store.Position(binary.BigEndian.Uint64(rest)), int(binary.BigEndian.Uint32(rest[positionBytes:]))
		offset, offsetBytes := binary.Uvarint(rest[entryHeaderBytes:])
		if offsetBytes <= 0 || length < offsetBytes || length > len(rest)-entryHeaderBytes {
			break
		}
		if r.Min <= position && position <= r.Max {
			body := rest[entryHeaderBytes+offsetBytes : entryHeaderBytes+length]
			entries = append(entries, store.Entry{Stream: r.Stream, Position: position, Offset: int64(offset), Body: body})
		}
		rest = rest[entryHeaderBytes+length:]
	}
	if len(rest) > 0 {
		return nil, fmt.Errorf("the audit stream %s is damaged", r.Stream)
	}
	return entries, nil
}

// queueRead adds the reading of a range to a pipeline, and returns what parses the reply.
func (s *Store) queueRead(ctx context.Context, pipeline goredis.Pipeliner, r store.Range) func() ([]store.Entry, error) {
	reply := pipeline.Eval(ctx, readScript, []string{s.streamKey(r.Stream)}, positionKey(r.Min), positionKey(r.Max+1), r.Limit, r.Reverse)
	return func() (entries []store.Entry, err error) {
		packs, err := reply.StringSlice()
		if err != nil {
			return nil, err
		}
		slices.Sort(packs)
		for _, pack := range packs {
			entries, err = unpack(entries, r, []byte(pack))
			if err != nil {
				return nil, err
			}
		}
		if r.Reverse {
			slices.Reverse(entries)
		}
		return entries, nil
	}
}
