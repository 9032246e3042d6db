/** What the server sends. Each is the record of that name in `worklog.results.review`, where its fields are explained. */

/**
 * @typedef {object} Start
 * @property {"calendar" | "setup"} view
 * @property {string} today
 * @property {string} day
 * @property {string} first
 * @property {string} last
 */

/**
 * @typedef {object} ProjectChoice
 * @property {string} id
 * @property {string} label
 * @property {string} client
 * @property {boolean} billable
 */

/**
 * @typedef {object} Sign
 * @property {"keyboard" | "agent" | "meeting" | "touch"} lane
 * @property {string} kind
 * @property {number} start
 * @property {number} end
 * @property {string} time
 * @property {string} project
 * @property {string} title
 * @property {boolean} earns
 */

/**
 * @typedef {object} CalendarBlock
 * @property {string} row
 * @property {"inferred" | "entered" | "elsewhere" | "proposal" | "removed"} kind
 * @property {number} start
 * @property {number} end
 * @property {boolean} is_whole
 * @property {string} starts
 * @property {string} ends
 * @property {string} length
 * @property {string} project
 * @property {string} words
 * @property {string} filler
 * @property {string} ticket
 * @property {boolean} billable
 * @property {string} lock
 * @property {boolean} covers_work
 * @property {string[]} reasons
 * @property {number[]} signs
 */

/**
 * @typedef {object} Total
 * @property {number} seconds
 * @property {string} length
 * @property {string[]} amounts
 */

/**
 * @typedef {object} ClientSum
 * @property {string} client
 * @property {Total} total
 */

/**
 * @typedef {object} CalendarDay
 * @property {string} date
 * @property {string} name
 * @property {number} start
 * @property {number} end
 * @property {(number | null)[]} quarters
 * @property {Total} total
 * @property {string[]} closed_for
 * @property {CalendarBlock[]} blocks
 * @property {Sign[]} signs
 */

/**
 * @typedef {object} Bundle
 * @property {string} under
 * @property {string[]} rows
 * @property {string} length
 */

/**
 * @typedef {object} Week
 * @property {string} revision
 * @property {string} name
 * @property {number} now
 * @property {string[]} axis
 * @property {CalendarDay[]} days
 * @property {ProjectChoice[]} projects
 * @property {ClientSum[]} clients
 * @property {Total} total
 * @property {Bundle[]} bundles
 * @property {string[]} warnings
 * @property {boolean} can_undo
 */

/**
 * @typedef {object} Attention
 * @property {"no client" | "terms" | "weak" | "warning" | "late" | "changed"} kind
 * @property {string} text
 * @property {"calendar" | "setup" | "closing" | ""} place
 * @property {string | null} day
 * @property {number | null} at
 * @property {string} subject
 */

/**
 * @typedef {object} MonthRow
 * @property {string} day
 * @property {string} day_name
 * @property {number} at
 * @property {string} project
 * @property {string} description
 * @property {string[]} tickets
 * @property {boolean} is_weak
 * @property {string} hours
 * @property {string} billed_hours
 * @property {string} amount
 */

/**
 * @typedef {object} ClosedBill
 * @property {string} file
 * @property {string} ref
 * @property {string} days
 * @property {string} first
 * @property {string} last
 * @property {string[]} amounts
 */

/**
 * @typedef {object} OpenDays
 * @property {string} days
 * @property {string} first
 * @property {string} last
 */

/**
 * @typedef {object} ClientMonth
 * @property {string} id
 * @property {string} name
 * @property {MonthRow[]} rows
 * @property {string} hours
 * @property {string} billed_hours
 * @property {string[]} amounts
 * @property {ClosedBill[]} bills
 * @property {OpenDays | null} open_days
 */

/**
 * @typedef {object} Month
 * @property {string} revision
 * @property {string} name
 * @property {string} first
 * @property {string} last
 * @property {boolean} is_over
 * @property {ClientMonth[]} clients
 * @property {string[]} amounts
 * @property {Attention[]} attention
 * @property {string[]} formats
 */

/**
 * @typedef {object} ClosingWarning
 * @property {string} code
 * @property {string[]} messages
 */

/**
 * @typedef {object} Closing
 * @property {string} fingerprint
 * @property {string} client
 * @property {string} days
 * @property {string} ref
 * @property {string} by
 * @property {string} billed_hours
 * @property {string[]} amounts
 * @property {string[]} late_work
 * @property {ClosingWarning[]} warnings
 */

/**
 * @typedef {object} SetupProject
 * @property {string} id
 * @property {string} label
 * @property {string} path
 * @property {string} length
 * @property {string} client
 * @property {boolean} is_private
 * @property {string} own_terms
 */

/**
 * @typedef {object} ExcludedRule
 * @property {string} id
 * @property {string} label
 */

/**
 * @typedef {object} SetupClient
 * @property {string} id
 * @property {string} name
 * @property {string} rate
 * @property {string} currency
 * @property {string} round_to
 * @property {string} meetings
 * @property {string} later_rates
 */

/**
 * @typedef {object} Preset
 * @property {string} id
 * @property {string} summary
 * @property {string} length
 * @property {boolean} is_chosen
 */

/**
 * @typedef {object} Setup
 * @property {string} revision
 * @property {string} file
 * @property {string} days
 * @property {SetupProject[]} projects
 * @property {ExcludedRule[]} excluded
 * @property {SetupClient[]} clients
 * @property {string} first_name
 * @property {string} last_name
 * @property {string} email
 * @property {string} prefixes
 * @property {string} suggested_prefixes
 * @property {string} calendars
 * @property {string} calendar_emails
 * @property {string} week
 * @property {Preset[]} presets
 * @property {string} at_keyboard
 * @property {string[]} warnings
 */

export {};
