"""Every size, queue and rate limit, and the relations between them."""

PROTOCOL_VERSION = 1

PACKET_BYTES = 1 << 20
HUD_PAYLOAD_BYTES = 1024
HTTP_BODY_BYTES = 16 << 10
HTTP_BODY_S = 5.0
HTTP_BODY_MEMBERS = 16
HTTP_WARNED_FIELDS = 5
HTTP_WARNED_CHARS = 40
HTTP_HEAD_BYTES = 32 << 10
HTTP_CONNECTIONS = 2048
# Input that is not yet handled and replies that are not yet sent, of all guests together.
HTTP_HELD_BYTES = 32 << 20
HTTP_SOCKET_BYTES = 64 << 10
# Just over the 64 KiB after which aiohttp waits for the reader, so that it holds one chunk and not two.
HTTP_FILE_CHUNK_BYTES = 65 << 10
HTTP_STALL_S = 30.0
# After so many reads or lines of a request, each further read waits for a turn.
HTTP_FREE_READS = 3
HTTP_FREE_LINES = 64
HTTP_READ_BYTES = 2048
HTTP_GUEST_SHARE = 0.3
HTTP_GUEST_BURST_S = 0.02
HTTP_WAIT_S = 10.0
HTTP_UNDER_WAY = 1024
HTTP_UNDER_WAY_EACH = 128
HTTP_REPLY_BYTES = 64 << 20
HTTP_REDIRECTIONS = 5
GAME_FILE_BYTES = 8 << 20
GAME_FILE_DEPTH = 32
GAME_FILE_DIGITS = 100
TILED_TILES = 4_000_000
EFFECTS = 128
ART_FILES = 512
ART_NAME_CHARS = 512
ART_FILE_BYTES = 16 << 20
# Of one game's pictures and sounds together. The server holds them in memory.
ART_BYTES = 64 << 20
PICTURE_SIDE_PX = 8192
# Of one game's pictures together. A browser holds four bytes for each.
ART_PIXELS = 100_000_000
# Of one game's sounds together, summed over their channels. A browser holds 176 KB for each second.
SOUND_S = 900
ANIMATIONS = 64
ANIMATION_FRAMES = 256
# Of all of one game's animations together, since each frame is a part of /api/game.
SPRITE_FRAMES = 16_384
TILED_RECTANGLES = 8_000_000
# Of a Tiled map's drawing, as a part of /api/game.
DRAWING_BYTES = 4 << 20
# Of the rectangles round all its tile layers. A browser holds two bytes for each.
DRAWING_CELLS = 16_000_000
DRAWING_STAMPS = 20_000
NAME_CHARS = 24

CAP = 50_000
KINDS = 64
WEAPONS = 32
ROUNDS = 10_000
PICKUP_TYPES = 64
HELP_LINES = 12
PROJECTILES = 4096
WALLS = 1024
PADS = 20_000
TRAPS = 256
LEAST_MAP_SIDE_M = 4
MAP_SIDE_M = 4000.0
WALLED_AREA_M2 = 250_000.0
PICKUPS_PER_TYPE = 8
PICKUPS = 512
PROP_KINDS = 64
PROPS = 2048
PROP_DATA_BYTES = 1024
ACTIONS = 8
PUSH_M = 100.0
# A player uses a prop from this far beyond its edge.
USE_REACH_M = 2.0
# A monster breaks through a prop unless it finds a way round that is at most this much longer.
DETOUR_M = 20.0

OPTIONS = 8
OPTION_CHOICES = 16

# How deep the lists and dicts of a message, of shown state, of a profile and of a ticket's data may be nested.
DATA_DEPTH = 16
MESSAGE_TYPE_CHARS = 40
# The messages of one `send` together, as msgpack. The rest of its payload is for its other fields.
SENT_BYTES = 900
SENT_PER_S = 50.0
SENT_BURST = 200.0
SENT_WAITING = 1024
# For each login. A reloaded page begins a new stream, while a message of the old one may still be on its way.
STREAMS_KEPT = 4
TOLD_BYTES = 4096
TOLD_WAITING = 1024
TOLD_WAITING_BYTES = 256 << 10
# What waits for single players, in all of a room.
TOLD_ROOM_BYTES = 16 << 20
TOLD_VIEW_BYTES = 8192
TOLD_UNREAD = 4096
SHOWN_BYTES = 16 << 10
SHOWN_TO_ONE_BYTES = 4096
POST_REPEAT_S = 0.5
# A view has a post this often even without news. The second is for a game that has never used the post.
POST_BEAT_S = 1
POST_IDLE_BEAT_S = 10
# A HUD that has had views for this long, and has never said `got`, knows no post.
POST_UNANSWERED_S = 30
PROFILE_BYTES = 16 << 10
PROFILES_CACHED = 1024
TICKET_DATA_BYTES = 2048
REFUSAL_SHOWN_S = 4.0

SCRIPT_STATE_BYTES = 256 << 10
SCRIPT_CHAIN_DEPTH = 32
SCRIPT_CHAIN_EVENTS = 5000
SCRIPT_TIMERS = 1000
SCRIPT_CALL_YIELD = 16
SCRIPT_COUNTERS = 6
SCRIPT_OPTIONS = 4
SCRIPT_CHOICES = 16
SCRIPT_TEXT_CHARS = 80
SCRIPT_JOBS = 256
SCRIPT_JOB_S = 30.0
SCRIPT_JOB_THREADS = 16
SLOW_HANDLER_S = 0.01
RUNAWAY_HANDLER_S = 1.0
SCRIPT_TURN_S = 2.0
SCRIPT_LOAD_S = 5.0

PLAYERS = 2000
BOTS = 2000
REZZERS = 64
STORED_PLAYER_LOGINS = 5000
STORED_REZZER_LOGINS = 256
STORED_RUNS = 200_000
UNWRITTEN_RUNS = 10_000
SCORE_ROWS = 50
# A shorter run is neither ranked, stored nor recorded.
SHORTEST_RUN_S = 1.0
JOURNAL_RESERVE_BYTES = 256 << 10
JOURNAL_BYTES = 4 << 20

JOINS_PER_ADDRESS = 600
JOIN_REFILL_S = 600.0
BAD_JOIN_BURST = 60
BAD_JOINS_PER_S = 1.0
JOIN_WAIT_S = 10.0
TRACKED_ADDRESSES = 4096

HUD_MESSAGES_PER_S = 120.0
HUD_MESSAGE_BURST = 600.0
FLOOD_MESSAGES = 2000
FLOOD_BAN_S = 60.0
ANSWERS_KEPT = 32
# While a room's messages would take over this much of the thread, only so many of each player's are read.
SWAMPED_SHARE = 0.25
SWAMPED_MESSAGES_PER_S = 15
# Each entry may run a script's handlers, so after so many a player gets one for each tick.
ENTER_BURST = 5

# How our HUDs repeat what may have been lost.
WISH_REPEAT_S = 0.5
CALL_REPEAT_S = 1.0
CALL_TRIES = 4
SEND_REPEAT_S = 0.25
GOT_EVERY_S = 0.2

INPUT_HOLD_S = 0.5
TAP_HOLD_S = 0.3
PRESSES_PER_TICK = 2
PRESSES_WAITING = 64
TALLIES_KEPT = 4
# A hand is not exact, so shots are a little wide, and wider far off.
SHOT_GRACE_M = 0.2
SHOT_GRACE_PER_M = 0.015
LEASE_S = 2.0
# Between the scans of a room without players or monsters.
EMPTY_SCAN_S = 0.5
FORGET_PLAYER_S = 60.0
SILENT_RETURNERS = 64
UNSEEN_SUMMARY_S = 900.0
FORGET_REZZER_S = 60.0
UNSEEN_MONSTER_S = 3.0
SLEEPERS_EVERY_S = 1.0
CHECKPOINT_S = 5.0
LONGEST_STEP_S = 0.5
REWIND_S = 0.25
HISTORY_S = 0.5
# In a full room, a player who is in no run gives up their seat after this much silence.
SEAT_HELD_S = 5.0

ORDER_ROWS = 16_384
REMOVAL_ROWS = 32_768
BLOW_ROWS = 8192
VIEW_ROWS = 1024
VIEW_EVENTS = 128
PROP_NEWS_ROWS = 128
EVENTS_KEPT = 16_384
EVENT_REPEAT_S = 0.25
TEAM_ROWS = 48
OUTCOME_SCORES = 8
VIEW_LAG_S = 0.75
VIEW_PROBE_S = 1.0

LOAD_LEASE_S = 10.0

ROOMS = 8
MOST_ROOMS = 256
ROOM_PLAYERS = 16
ROOM_IDLE_S = 600.0
# On a full host, a guest's room in which nobody speaks gives way to a new one after this long.
ROOM_HELD_S = 15.0
# The same, for a room that has been played in.
ROOM_BREAK_S = 60.0
# A room is given one more rezzer for each so many monsters.
ROOM_MONSTERS_EACH = 250
ROOMS_PER_ADDRESS = 10
ROOM_REFILL_S = 60.0
ROOM_GUESS_BURST = 30
ROOM_GUESSES_PER_S = 0.5
# The part of the server's thread that the rooms share. The rest is for sockets and requests.
ROOMS_THREAD_SHARE = 0.8
SHARE_BURST_S = 0.4
# Everyone waits through a script's turn, so its time beyond this costs its room tenfold.
SCRIPT_SHARE_S = 0.03
LONGEST_REST_S = 8.0
MUSTER_S = 30.0
# Time enough to send an invitation from another app.
MUSTER_AWAY_S = 30.0
MATCH_HELD_S = 10.0
TICKETS = 10_000
TICKET_S = 300.0
REPLAY_MB = 500
REPLAY_HZ = 10
REPLAY_CHUNK_S = 2.0
# A run that begins later than this gets a recording of its own.
REPLAY_OPEN_S = 600.0
REPLAY_BYTES = 64 << 20
REPLAY_CHUNKS_WAITING = 256
REPLAYS_LISTED = 50
# One request's search for a name stops after this long, and says where the next should go on.
REPLAY_SEARCH_S = 0.25
# The names in so many recordings stay in memory, for each whose names are no longer than this in all.
REPLAYS_REMEMBERED = 10_000
REPLAY_NAMES_CHARS = 500
# So many are listed of each of a recording's entries, changes, ends and falls.
REPLAY_MARKS = 10_000
REPLAY_INDEXES = 8
REPLAY_READ_SHARE = 0.2
# A node's copies of the recordings and art that its viewers have asked for.
REPLAY_CACHE_BYTES = 256 << 20
REPLAY_CACHE_FILES = 4096
# So many parts go to the database, or come from it, at a time.
REPLAY_BATCH_PARTS = 32
# A node remembers so many of its finished recordings, for the links in its players' summaries.
REPLAYS_FINISHED = 1024
REPLAY_TRIM_S = 2.0
NODE_LEASE_S = 4.0
NODE_BEAT_S = 0.5
# How long a node's snapshots wait for each other, to share one transaction.
SNAPSHOT_BATCH_S = 0.2
# How long a request waits for a room that is between nodes.
MOVING_ROOM_S = 6.0
HAND_OVER_S = 3.0
PEER_WAIT_S = 1.0
# Of closed rooms, in the whole cluster.
HOMELESS_LOGINS = 100_000
DATABASE_WAIT_S = 5.0
DATABASE_IDLE_S = 2.0
SNAPSHOT_EVERY_S = 0.75
SNAPSHOT_AGE_S = 60.0
RESUME_PROTECTION_S = 3.0
# More ids than can be handed out between two snapshots.
IDS_SKIPPED = 100_000

KEEP_ALIVE_S = 10
CONNECT_S = 5.0
SILENT_SOCKET_S = 3.0
# How long a peer has to answer a goodbye.
CLOSE_S = 1.0
RELAY_STALL_S = 15.0
REJOIN_S = 10.0
LINK_QUEUE_BYTES = 16 << 20
LINK_QUEUE_MESSAGES = 256
CONNECTIONS = 4096
# Relayed connections that have not logged in. The rest must still fit in a Mosquitto, which ousts nobody.
RELAYED_STRANGERS = 2000
SUBSCRIPTIONS = 16
TOPIC_BYTES = 256
CONNECT_BYTES = 64 << 10
HUD_PACKETS_PER_S = 4000
HUD_QUEUE_BYTES = 256 << 10

# Monster ids are 32 bits on the wire and never reused within an epoch.
LAST_ID = (1 << 32) - 1

assert TOLD_BYTES < TOLD_ROOM_BYTES / PLAYERS
assert GOT_EVERY_S < POST_REPEAT_S
assert SENT_BYTES < HUD_PAYLOAD_BYTES < CONNECT_BYTES < PACKET_BYTES < LINK_QUEUE_BYTES
assert HUD_MESSAGE_BURST < HUD_PACKETS_PER_S
assert PLAYERS + REZZERS + RELAYED_STRANGERS < CONNECTIONS
assert PLAYERS < STORED_PLAYER_LOGINS and REZZERS < STORED_REZZER_LOGINS
assert DRAWING_STAMPS < 1 << 16
# A recording's game is read up to the size of a game file.
assert DRAWING_BYTES < GAME_FILE_BYTES
assert REWIND_S < HISTORY_S
assert LONGEST_REST_S < REJOIN_S
assert PLAYERS <= UNWRITTEN_RUNS
assert EMPTY_SCAN_S * 4 <= LEASE_S
assert SLEEPERS_EVERY_S < LEASE_S < UNSEEN_MONSTER_S < FORGET_REZZER_S
