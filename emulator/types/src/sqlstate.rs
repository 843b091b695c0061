//! The SQLSTATE codes of Postgres 17, with their condition names.

use std::fmt;

/// A five-character error code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SqlState([u8; 5]);

impl SqlState {
    /// Reads a code: five digits or capital letters.
    pub fn from_code(code: &str) -> Option<Self> {
        let bytes: [u8; 5] = code.as_bytes().try_into().ok()?;
        let valid = |byte: &u8| byte.is_ascii_digit() || byte.is_ascii_uppercase();
        bytes.iter().all(valid).then_some(Self(bytes))
    }

    /// Finds the error that PL/pgSQL calls `name`, such as `unique_violation`.
    pub fn from_condition(name: &str) -> Option<Self> {
        let errors = CONDITIONS.iter().filter(|(state, _)| state.class() > "02");
        let mut named = errors.filter(|(_, condition)| *condition == name);
        named.next().map(|(state, _)| *state)
    }

    /// The condition name, if Postgres has one for this code.
    pub fn condition(self) -> Option<&'static str> {
        let known = CONDITIONS.iter().find(|(state, _)| *state == self);
        known.map(|(_, name)| *name)
    }

    /// The five characters.
    pub fn code(&self) -> &str {
        std::str::from_utf8(&self.0).unwrap_or("XX000")
    }

    /// The first two characters.
    pub fn class(&self) -> &str {
        &self.code()[..2]
    }

    /// Whether a handler for `self` catches `raised`. A code that ends in 000 catches its class.
    pub fn catches(self, raised: SqlState) -> bool {
        self == raised || (self.0.ends_with(b"000") && self.class() == raised.class())
    }
}

impl fmt::Display for SqlState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

impl fmt::Debug for SqlState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

macro_rules! states {
    ($($code:literal $constant:ident $condition:literal)*) => {
        impl SqlState {
            $(#[doc = $condition] pub const $constant: SqlState = SqlState(*$code);)*
        }
        static CONDITIONS: &[(SqlState, &str)] = &[$((SqlState::$constant, $condition)),*];
    };
}

states! {
    b"00000" SUCCESSFUL_COMPLETION "successful_completion"
    b"01000" WARNING "warning"
    b"0100C" DYNAMIC_RESULT_SETS_RETURNED "dynamic_result_sets_returned"
    b"01008" IMPLICIT_ZERO_BIT_PADDING "implicit_zero_bit_padding"
    b"01003" NULL_VALUE_ELIMINATED_IN_SET_FUNCTION "null_value_eliminated_in_set_function"
    b"01007" PRIVILEGE_NOT_GRANTED "privilege_not_granted"
    b"01006" PRIVILEGE_NOT_REVOKED "privilege_not_revoked"
    b"01004" WARNING_STRING_DATA_RIGHT_TRUNCATION "string_data_right_truncation"
    b"01P01" DEPRECATED_FEATURE "deprecated_feature"
    b"02000" NO_DATA "no_data"
    b"02001" NO_ADDITIONAL_DYNAMIC_RESULT_SETS_RETURNED "no_additional_dynamic_result_sets_returned"
    b"03000" SQL_STATEMENT_NOT_YET_COMPLETE "sql_statement_not_yet_complete"
    b"08000" CONNECTION_EXCEPTION "connection_exception"
    b"08003" CONNECTION_DOES_NOT_EXIST "connection_does_not_exist"
    b"08006" CONNECTION_FAILURE "connection_failure"
    b"08001" SQLCLIENT_UNABLE_TO_ESTABLISH_SQLCONNECTION "sqlclient_unable_to_establish_sqlconnection"
    b"08004" SQLSERVER_REJECTED_ESTABLISHMENT_OF_SQLCONNECTION "sqlserver_rejected_establishment_of_sqlconnection"
    b"08007" TRANSACTION_RESOLUTION_UNKNOWN "transaction_resolution_unknown"
    b"08P01" PROTOCOL_VIOLATION "protocol_violation"
    b"09000" TRIGGERED_ACTION_EXCEPTION "triggered_action_exception"
    b"0A000" FEATURE_NOT_SUPPORTED "feature_not_supported"
    b"0B000" INVALID_TRANSACTION_INITIATION "invalid_transaction_initiation"
    b"0F000" LOCATOR_EXCEPTION "locator_exception"
    b"0F001" INVALID_LOCATOR_SPECIFICATION "invalid_locator_specification"
    b"0L000" INVALID_GRANTOR "invalid_grantor"
    b"0LP01" INVALID_GRANT_OPERATION "invalid_grant_operation"
    b"0P000" INVALID_ROLE_SPECIFICATION "invalid_role_specification"
    b"0Z000" DIAGNOSTICS_EXCEPTION "diagnostics_exception"
    b"0Z002" STACKED_DIAGNOSTICS_ACCESSED_WITHOUT_ACTIVE_HANDLER "stacked_diagnostics_accessed_without_active_handler"
    b"20000" CASE_NOT_FOUND "case_not_found"
    b"21000" CARDINALITY_VIOLATION "cardinality_violation"
    b"22000" DATA_EXCEPTION "data_exception"
    b"2202E" ARRAY_SUBSCRIPT_ERROR "array_subscript_error"
    b"22021" CHARACTER_NOT_IN_REPERTOIRE "character_not_in_repertoire"
    b"22008" DATETIME_FIELD_OVERFLOW "datetime_field_overflow"
    b"22012" DIVISION_BY_ZERO "division_by_zero"
    b"22005" ERROR_IN_ASSIGNMENT "error_in_assignment"
    b"2200B" ESCAPE_CHARACTER_CONFLICT "escape_character_conflict"
    b"22022" INDICATOR_OVERFLOW "indicator_overflow"
    b"22015" INTERVAL_FIELD_OVERFLOW "interval_field_overflow"
    b"2201E" INVALID_ARGUMENT_FOR_LOGARITHM "invalid_argument_for_logarithm"
    b"22014" INVALID_ARGUMENT_FOR_NTILE_FUNCTION "invalid_argument_for_ntile_function"
    b"22016" INVALID_ARGUMENT_FOR_NTH_VALUE_FUNCTION "invalid_argument_for_nth_value_function"
    b"2201F" INVALID_ARGUMENT_FOR_POWER_FUNCTION "invalid_argument_for_power_function"
    b"2201G" INVALID_ARGUMENT_FOR_WIDTH_BUCKET_FUNCTION "invalid_argument_for_width_bucket_function"
    b"22018" INVALID_CHARACTER_VALUE_FOR_CAST "invalid_character_value_for_cast"
    b"22007" INVALID_DATETIME_FORMAT "invalid_datetime_format"
    b"22019" INVALID_ESCAPE_CHARACTER "invalid_escape_character"
    b"2200D" INVALID_ESCAPE_OCTET "invalid_escape_octet"
    b"22025" INVALID_ESCAPE_SEQUENCE "invalid_escape_sequence"
    b"22P06" NONSTANDARD_USE_OF_ESCAPE_CHARACTER "nonstandard_use_of_escape_character"
    b"22010" INVALID_INDICATOR_PARAMETER_VALUE "invalid_indicator_parameter_value"
    b"22023" INVALID_PARAMETER_VALUE "invalid_parameter_value"
    b"22013" INVALID_PRECEDING_OR_FOLLOWING_SIZE "invalid_preceding_or_following_size"
    b"2201B" INVALID_REGULAR_EXPRESSION "invalid_regular_expression"
    b"2201W" INVALID_ROW_COUNT_IN_LIMIT_CLAUSE "invalid_row_count_in_limit_clause"
    b"2201X" INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE "invalid_row_count_in_result_offset_clause"
    b"2202H" INVALID_TABLESAMPLE_ARGUMENT "invalid_tablesample_argument"
    b"2202G" INVALID_TABLESAMPLE_REPEAT "invalid_tablesample_repeat"
    b"22009" INVALID_TIME_ZONE_DISPLACEMENT_VALUE "invalid_time_zone_displacement_value"
    b"2200C" INVALID_USE_OF_ESCAPE_CHARACTER "invalid_use_of_escape_character"
    b"2200G" MOST_SPECIFIC_TYPE_MISMATCH "most_specific_type_mismatch"
    b"22004" NULL_VALUE_NOT_ALLOWED "null_value_not_allowed"
    b"22002" NULL_VALUE_NO_INDICATOR_PARAMETER "null_value_no_indicator_parameter"
    b"22003" NUMERIC_VALUE_OUT_OF_RANGE "numeric_value_out_of_range"
    b"2200H" SEQUENCE_GENERATOR_LIMIT_EXCEEDED "sequence_generator_limit_exceeded"
    b"22026" STRING_DATA_LENGTH_MISMATCH "string_data_length_mismatch"
    b"22001" STRING_DATA_RIGHT_TRUNCATION "string_data_right_truncation"
    b"22011" SUBSTRING_ERROR "substring_error"
    b"22027" TRIM_ERROR "trim_error"
    b"22024" UNTERMINATED_C_STRING "unterminated_c_string"
    b"2200F" ZERO_LENGTH_CHARACTER_STRING "zero_length_character_string"
    b"22P01" FLOATING_POINT_EXCEPTION "floating_point_exception"
    b"22P02" INVALID_TEXT_REPRESENTATION "invalid_text_representation"
    b"22P03" INVALID_BINARY_REPRESENTATION "invalid_binary_representation"
    b"22P04" BAD_COPY_FILE_FORMAT "bad_copy_file_format"
    b"22P05" UNTRANSLATABLE_CHARACTER "untranslatable_character"
    b"2200L" NOT_AN_XML_DOCUMENT "not_an_xml_document"
    b"2200M" INVALID_XML_DOCUMENT "invalid_xml_document"
    b"2200N" INVALID_XML_CONTENT "invalid_xml_content"
    b"2200S" INVALID_XML_COMMENT "invalid_xml_comment"
    b"2200T" INVALID_XML_PROCESSING_INSTRUCTION "invalid_xml_processing_instruction"
    b"22030" DUPLICATE_JSON_OBJECT_KEY_VALUE "duplicate_json_object_key_value"
    b"22031" INVALID_ARGUMENT_FOR_SQL_JSON_DATETIME_FUNCTION "invalid_argument_for_sql_json_datetime_function"
    b"22032" INVALID_JSON_TEXT "invalid_json_text"
    b"22033" INVALID_SQL_JSON_SUBSCRIPT "invalid_sql_json_subscript"
    b"22034" MORE_THAN_ONE_SQL_JSON_ITEM "more_than_one_sql_json_item"
    b"22035" NO_SQL_JSON_ITEM "no_sql_json_item"
    b"22036" NON_NUMERIC_SQL_JSON_ITEM "non_numeric_sql_json_item"
    b"22037" NON_UNIQUE_KEYS_IN_A_JSON_OBJECT "non_unique_keys_in_a_json_object"
    b"22038" SINGLETON_SQL_JSON_ITEM_REQUIRED "singleton_sql_json_item_required"
    b"22039" SQL_JSON_ARRAY_NOT_FOUND "sql_json_array_not_found"
    b"2203A" SQL_JSON_MEMBER_NOT_FOUND "sql_json_member_not_found"
    b"2203B" SQL_JSON_NUMBER_NOT_FOUND "sql_json_number_not_found"
    b"2203C" SQL_JSON_OBJECT_NOT_FOUND "sql_json_object_not_found"
    b"2203D" TOO_MANY_JSON_ARRAY_ELEMENTS "too_many_json_array_elements"
    b"2203E" TOO_MANY_JSON_OBJECT_MEMBERS "too_many_json_object_members"
    b"2203F" SQL_JSON_SCALAR_REQUIRED "sql_json_scalar_required"
    b"2203G" SQL_JSON_ITEM_CANNOT_BE_CAST_TO_TARGET_TYPE "sql_json_item_cannot_be_cast_to_target_type"
    b"23000" INTEGRITY_CONSTRAINT_VIOLATION "integrity_constraint_violation"
    b"23001" RESTRICT_VIOLATION "restrict_violation"
    b"23502" NOT_NULL_VIOLATION "not_null_violation"
    b"23503" FOREIGN_KEY_VIOLATION "foreign_key_violation"
    b"23505" UNIQUE_VIOLATION "unique_violation"
    b"23514" CHECK_VIOLATION "check_violation"
    b"23P01" EXCLUSION_VIOLATION "exclusion_violation"
    b"24000" INVALID_CURSOR_STATE "invalid_cursor_state"
    b"25000" INVALID_TRANSACTION_STATE "invalid_transaction_state"
    b"25001" ACTIVE_SQL_TRANSACTION "active_sql_transaction"
    b"25002" BRANCH_TRANSACTION_ALREADY_ACTIVE "branch_transaction_already_active"
    b"25008" HELD_CURSOR_REQUIRES_SAME_ISOLATION_LEVEL "held_cursor_requires_same_isolation_level"
    b"25003" INAPPROPRIATE_ACCESS_MODE_FOR_BRANCH_TRANSACTION "inappropriate_access_mode_for_branch_transaction"
    b"25004" INAPPROPRIATE_ISOLATION_LEVEL_FOR_BRANCH_TRANSACTION "inappropriate_isolation_level_for_branch_transaction"
    b"25005" NO_ACTIVE_SQL_TRANSACTION_FOR_BRANCH_TRANSACTION "no_active_sql_transaction_for_branch_transaction"
    b"25006" READ_ONLY_SQL_TRANSACTION "read_only_sql_transaction"
    b"25007" SCHEMA_AND_DATA_STATEMENT_MIXING_NOT_SUPPORTED "schema_and_data_statement_mixing_not_supported"
    b"25P01" NO_ACTIVE_SQL_TRANSACTION "no_active_sql_transaction"
    b"25P02" IN_FAILED_SQL_TRANSACTION "in_failed_sql_transaction"
    b"25P03" IDLE_IN_TRANSACTION_SESSION_TIMEOUT "idle_in_transaction_session_timeout"
    b"25P04" TRANSACTION_TIMEOUT "transaction_timeout"
    b"26000" INVALID_SQL_STATEMENT_NAME "invalid_sql_statement_name"
    b"27000" TRIGGERED_DATA_CHANGE_VIOLATION "triggered_data_change_violation"
    b"28000" INVALID_AUTHORIZATION_SPECIFICATION "invalid_authorization_specification"
    b"28P01" INVALID_PASSWORD "invalid_password"
    b"2B000" DEPENDENT_PRIVILEGE_DESCRIPTORS_STILL_EXIST "dependent_privilege_descriptors_still_exist"
    b"2BP01" DEPENDENT_OBJECTS_STILL_EXIST "dependent_objects_still_exist"
    b"2D000" INVALID_TRANSACTION_TERMINATION "invalid_transaction_termination"
    b"2F000" SQL_ROUTINE_EXCEPTION "sql_routine_exception"
    b"2F005" FUNCTION_EXECUTED_NO_RETURN_STATEMENT "function_executed_no_return_statement"
    b"2F002" S_R_E_MODIFYING_SQL_DATA_NOT_PERMITTED "modifying_sql_data_not_permitted"
    b"2F003" S_R_E_PROHIBITED_SQL_STATEMENT_ATTEMPTED "prohibited_sql_statement_attempted"
    b"2F004" S_R_E_READING_SQL_DATA_NOT_PERMITTED "reading_sql_data_not_permitted"
    b"34000" INVALID_CURSOR_NAME "invalid_cursor_name"
    b"38000" EXTERNAL_ROUTINE_EXCEPTION "external_routine_exception"
    b"38001" CONTAINING_SQL_NOT_PERMITTED "containing_sql_not_permitted"
    b"38002" E_R_E_MODIFYING_SQL_DATA_NOT_PERMITTED "modifying_sql_data_not_permitted"
    b"38003" E_R_E_PROHIBITED_SQL_STATEMENT_ATTEMPTED "prohibited_sql_statement_attempted"
    b"38004" E_R_E_READING_SQL_DATA_NOT_PERMITTED "reading_sql_data_not_permitted"
    b"39000" EXTERNAL_ROUTINE_INVOCATION_EXCEPTION "external_routine_invocation_exception"
    b"39001" INVALID_SQLSTATE_RETURNED "invalid_sqlstate_returned"
    b"39004" E_R_I_E_NULL_VALUE_NOT_ALLOWED "null_value_not_allowed"
    b"39P01" TRIGGER_PROTOCOL_VIOLATED "trigger_protocol_violated"
    b"39P02" SRF_PROTOCOL_VIOLATED "srf_protocol_violated"
    b"39P03" EVENT_TRIGGER_PROTOCOL_VIOLATED "event_trigger_protocol_violated"
    b"3B000" SAVEPOINT_EXCEPTION "savepoint_exception"
    b"3B001" INVALID_SAVEPOINT_SPECIFICATION "invalid_savepoint_specification"
    b"3D000" INVALID_CATALOG_NAME "invalid_catalog_name"
    b"3F000" INVALID_SCHEMA_NAME "invalid_schema_name"
    b"40000" TRANSACTION_ROLLBACK "transaction_rollback"
    b"40002" TRANSACTION_INTEGRITY_CONSTRAINT_VIOLATION "transaction_integrity_constraint_violation"
    b"40001" SERIALIZATION_FAILURE "serialization_failure"
    b"40003" STATEMENT_COMPLETION_UNKNOWN "statement_completion_unknown"
    b"40P01" DEADLOCK_DETECTED "deadlock_detected"
    b"42000" SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION "syntax_error_or_access_rule_violation"
    b"42601" SYNTAX_ERROR "syntax_error"
    b"42501" INSUFFICIENT_PRIVILEGE "insufficient_privilege"
    b"42846" CANNOT_COERCE "cannot_coerce"
    b"42803" GROUPING_ERROR "grouping_error"
    b"42P20" WINDOWING_ERROR "windowing_error"
    b"42P19" INVALID_RECURSION "invalid_recursion"
    b"42830" INVALID_FOREIGN_KEY "invalid_foreign_key"
    b"42602" INVALID_NAME "invalid_name"
    b"42622" NAME_TOO_LONG "name_too_long"
    b"42939" RESERVED_NAME "reserved_name"
    b"42804" DATATYPE_MISMATCH "datatype_mismatch"
    b"42P18" INDETERMINATE_DATATYPE "indeterminate_datatype"
    b"42P21" COLLATION_MISMATCH "collation_mismatch"
    b"42P22" INDETERMINATE_COLLATION "indeterminate_collation"
    b"42809" WRONG_OBJECT_TYPE "wrong_object_type"
    b"428C9" GENERATED_ALWAYS "generated_always"
    b"42703" UNDEFINED_COLUMN "undefined_column"
    b"42883" UNDEFINED_FUNCTION "undefined_function"
    b"42P01" UNDEFINED_TABLE "undefined_table"
    b"42P02" UNDEFINED_PARAMETER "undefined_parameter"
    b"42704" UNDEFINED_OBJECT "undefined_object"
    b"42701" DUPLICATE_COLUMN "duplicate_column"
    b"42P03" DUPLICATE_CURSOR "duplicate_cursor"
    b"42P04" DUPLICATE_DATABASE "duplicate_database"
    b"42723" DUPLICATE_FUNCTION "duplicate_function"
    b"42P05" DUPLICATE_PREPARED_STATEMENT "duplicate_prepared_statement"
    b"42P06" DUPLICATE_SCHEMA "duplicate_schema"
    b"42P07" DUPLICATE_TABLE "duplicate_table"
    b"42712" DUPLICATE_ALIAS "duplicate_alias"
    b"42710" DUPLICATE_OBJECT "duplicate_object"
    b"42702" AMBIGUOUS_COLUMN "ambiguous_column"
    b"42725" AMBIGUOUS_FUNCTION "ambiguous_function"
    b"42P08" AMBIGUOUS_PARAMETER "ambiguous_parameter"
    b"42P09" AMBIGUOUS_ALIAS "ambiguous_alias"
    b"42P10" INVALID_COLUMN_REFERENCE "invalid_column_reference"
    b"42611" INVALID_COLUMN_DEFINITION "invalid_column_definition"
    b"42P11" INVALID_CURSOR_DEFINITION "invalid_cursor_definition"
    b"42P12" INVALID_DATABASE_DEFINITION "invalid_database_definition"
    b"42P13" INVALID_FUNCTION_DEFINITION "invalid_function_definition"
    b"42P14" INVALID_PREPARED_STATEMENT_DEFINITION "invalid_prepared_statement_definition"
    b"42P15" INVALID_SCHEMA_DEFINITION "invalid_schema_definition"
    b"42P16" INVALID_TABLE_DEFINITION "invalid_table_definition"
    b"42P17" INVALID_OBJECT_DEFINITION "invalid_object_definition"
    b"44000" WITH_CHECK_OPTION_VIOLATION "with_check_option_violation"
    b"53000" INSUFFICIENT_RESOURCES "insufficient_resources"
    b"53100" DISK_FULL "disk_full"
    b"53200" OUT_OF_MEMORY "out_of_memory"
    b"53300" TOO_MANY_CONNECTIONS "too_many_connections"
    b"53400" CONFIGURATION_LIMIT_EXCEEDED "configuration_limit_exceeded"
    b"54000" PROGRAM_LIMIT_EXCEEDED "program_limit_exceeded"
    b"54001" STATEMENT_TOO_COMPLEX "statement_too_complex"
    b"54011" TOO_MANY_COLUMNS "too_many_columns"
    b"54023" TOO_MANY_ARGUMENTS "too_many_arguments"
    b"55000" OBJECT_NOT_IN_PREREQUISITE_STATE "object_not_in_prerequisite_state"
    b"55006" OBJECT_IN_USE "object_in_use"
    b"55P02" CANT_CHANGE_RUNTIME_PARAM "cant_change_runtime_param"
    b"55P03" LOCK_NOT_AVAILABLE "lock_not_available"
    b"55P04" UNSAFE_NEW_ENUM_VALUE_USAGE "unsafe_new_enum_value_usage"
    b"57000" OPERATOR_INTERVENTION "operator_intervention"
    b"57014" QUERY_CANCELED "query_canceled"
    b"57P01" ADMIN_SHUTDOWN "admin_shutdown"
    b"57P02" CRASH_SHUTDOWN "crash_shutdown"
    b"57P03" CANNOT_CONNECT_NOW "cannot_connect_now"
    b"57P04" DATABASE_DROPPED "database_dropped"
    b"57P05" IDLE_SESSION_TIMEOUT "idle_session_timeout"
    b"58000" SYSTEM_ERROR "system_error"
    b"58030" IO_ERROR "io_error"
    b"58P01" UNDEFINED_FILE "undefined_file"
    b"58P02" DUPLICATE_FILE "duplicate_file"
    b"F0000" CONFIG_FILE_ERROR "config_file_error"
    b"F0001" LOCK_FILE_EXISTS "lock_file_exists"
    b"P0000" PLPGSQL_ERROR "plpgsql_error"
    b"P0001" RAISE_EXCEPTION "raise_exception"
    b"P0002" NO_DATA_FOUND "no_data_found"
    b"P0003" TOO_MANY_ROWS "too_many_rows"
    b"P0004" ASSERT_FAILURE "assert_failure"
    b"XX000" INTERNAL_ERROR "internal_error"
    b"XX001" DATA_CORRUPTED "data_corrupted"
    b"XX002" INDEX_CORRUPTED "index_corrupted"
}
