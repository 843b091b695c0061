//! The table of built-in types. OIDs are Postgres's; those from 9000 stand for extension types.

use crate::{Category, Type, TypeInfo};

macro_rules! types {
    ($($oid:literal $constant:ident $([$array_oid:literal $array:ident])?
       $name:literal $sql:literal $category:ident $length:literal;)*) => {
        impl Type {
            $(
                #[doc = $sql]
                pub const $constant: Type = Type($oid);
                $(#[doc = concat!($sql, "[]")] pub const $array: Type = Type($array_oid);)?
            )*

            /// What is known of a built-in type. `None` for a type that a user made.
            pub fn info(self) -> Option<&'static TypeInfo> {
                match self.0 {
                    $(
                        $oid => Some(&TypeInfo {
                            ty: Type($oid),
                            name: $name,
                            sql_name: $sql,
                            category: Category::$category,
                            length: $length,
                        }),
                        $($array_oid => Some(&TypeInfo {
                            ty: Type($array_oid),
                            name: concat!("_", $name),
                            sql_name: concat!($sql, "[]"),
                            category: Category::Array,
                            length: -1,
                        }),)?
                    )*
                    _ => None,
                }
            }

            /// The built-in type with this catalog name, such as `int4` or `_text`.
            pub fn by_name(name: &str) -> Option<Type> {
                match name {
                    $($name => Some(Type($oid)),)*
                    _ => Type::by_name(name.strip_prefix('_').filter(|rest| !rest.starts_with('_'))?)?.array(),
                }
            }

            /// The array type of a built-in type.
            pub fn array(self) -> Option<Type> {
                match self.0 {
                    $($($oid => Some(Type($array_oid)),)?)*
                    _ => None,
                }
            }

            /// The element type of a built-in array type.
            pub fn element(self) -> Option<Type> {
                match self {
                    Type::INT2VECTOR => Some(Type::INT2),
                    Type::OIDVECTOR => Some(Type::OID),
                    $($(Type($array_oid) => Some(Type($oid)),)?)*
                    _ => None,
                }
            }

            /// Every built-in type, arrays included.
            pub const ALL: &'static [Type] = &[$(Type($oid), $(Type($array_oid),)?)*];
        }
    };
}

types! {
    16 BOOL [1000 BOOL_ARRAY] "bool" "boolean" Boolean 1;
    17 BYTEA [1001 BYTEA_ARRAY] "bytea" "bytea" User -1;
    18 CHAR [1002 CHAR_ARRAY] "char" "\"char\"" Internal 1;
    19 NAME [1003 NAME_ARRAY] "name" "name" String 64;
    20 INT8 [1016 INT8_ARRAY] "int8" "bigint" Numeric 8;
    21 INT2 [1005 INT2_ARRAY] "int2" "smallint" Numeric 2;
    22 INT2VECTOR [1006 INT2VECTOR_ARRAY] "int2vector" "int2vector" Array -1;
    23 INT4 [1007 INT4_ARRAY] "int4" "integer" Numeric 4;
    24 REGPROC [1008 REGPROC_ARRAY] "regproc" "regproc" Numeric 4;
    25 TEXT [1009 TEXT_ARRAY] "text" "text" String -1;
    26 OID [1028 OID_ARRAY] "oid" "oid" Numeric 4;
    27 TID [1010 TID_ARRAY] "tid" "tid" User 6;
    28 XID [1011 XID_ARRAY] "xid" "xid" User 4;
    29 CID [1012 CID_ARRAY] "cid" "cid" User 4;
    30 OIDVECTOR [1013 OIDVECTOR_ARRAY] "oidvector" "oidvector" Array -1;
    114 JSON [199 JSON_ARRAY] "json" "json" User -1;
    142 XML [143 XML_ARRAY] "xml" "xml" User -1;
    194 PG_NODE_TREE "pg_node_tree" "pg_node_tree" Internal -1;
    600 POINT [1017 POINT_ARRAY] "point" "point" Geometric 16;
    601 LSEG [1018 LSEG_ARRAY] "lseg" "lseg" Geometric 32;
    602 PATH [1019 PATH_ARRAY] "path" "path" Geometric -1;
    603 BOX [1020 BOX_ARRAY] "box" "box" Geometric 32;
    604 POLYGON [1027 POLYGON_ARRAY] "polygon" "polygon" Geometric -1;
    628 LINE [629 LINE_ARRAY] "line" "line" Geometric 24;
    650 CIDR [651 CIDR_ARRAY] "cidr" "cidr" Network -1;
    700 FLOAT4 [1021 FLOAT4_ARRAY] "float4" "real" Numeric 4;
    701 FLOAT8 [1022 FLOAT8_ARRAY] "float8" "double precision" Numeric 8;
    705 UNKNOWN "unknown" "unknown" Unknown -2;
    718 CIRCLE [719 CIRCLE_ARRAY] "circle" "circle" Geometric 24;
    774 MACADDR8 [775 MACADDR8_ARRAY] "macaddr8" "macaddr8" User 8;
    790 MONEY [791 MONEY_ARRAY] "money" "money" Numeric 8;
    829 MACADDR [1040 MACADDR_ARRAY] "macaddr" "macaddr" User 6;
    869 INET [1041 INET_ARRAY] "inet" "inet" Network -1;
    1033 ACLITEM [1034 ACLITEM_ARRAY] "aclitem" "aclitem" User 16;
    1042 BPCHAR [1014 BPCHAR_ARRAY] "bpchar" "character" String -1;
    1043 VARCHAR [1015 VARCHAR_ARRAY] "varchar" "character varying" String -1;
    1082 DATE [1182 DATE_ARRAY] "date" "date" DateTime 4;
    1083 TIME [1183 TIME_ARRAY] "time" "time without time zone" DateTime 8;
    1114 TIMESTAMP [1115 TIMESTAMP_ARRAY] "timestamp" "timestamp without time zone" DateTime 8;
    1184 TIMESTAMPTZ [1185 TIMESTAMPTZ_ARRAY] "timestamptz" "timestamp with time zone" DateTime 8;
    1186 INTERVAL [1187 INTERVAL_ARRAY] "interval" "interval" Timespan 16;
    1266 TIMETZ [1270 TIMETZ_ARRAY] "timetz" "time with time zone" DateTime 12;
    1560 BIT [1561 BIT_ARRAY] "bit" "bit" BitString -1;
    1562 VARBIT [1563 VARBIT_ARRAY] "varbit" "bit varying" BitString -1;
    1700 NUMERIC [1231 NUMERIC_ARRAY] "numeric" "numeric" Numeric -1;
    1790 REFCURSOR [2201 REFCURSOR_ARRAY] "refcursor" "refcursor" User -1;
    2202 REGPROCEDURE [2207 REGPROCEDURE_ARRAY] "regprocedure" "regprocedure" Numeric 4;
    2203 REGOPER [2208 REGOPER_ARRAY] "regoper" "regoper" Numeric 4;
    2204 REGOPERATOR [2209 REGOPERATOR_ARRAY] "regoperator" "regoperator" Numeric 4;
    2205 REGCLASS [2210 REGCLASS_ARRAY] "regclass" "regclass" Numeric 4;
    2206 REGTYPE [2211 REGTYPE_ARRAY] "regtype" "regtype" Numeric 4;
    2249 RECORD [2287 RECORD_ARRAY] "record" "record" Pseudo -1;
    2275 CSTRING [1263 CSTRING_ARRAY] "cstring" "cstring" Pseudo -2;
    2276 ANY "any" "\"any\"" Pseudo 4;
    2277 ANYARRAY "anyarray" "anyarray" Pseudo -1;
    2278 VOID "void" "void" Pseudo 4;
    2279 TRIGGER "trigger" "trigger" Pseudo 4;
    2281 INTERNAL "internal" "internal" Pseudo 8;
    2283 ANYELEMENT "anyelement" "anyelement" Pseudo 4;
    2776 ANYNONARRAY "anynonarray" "anynonarray" Pseudo 4;
    2950 UUID [2951 UUID_ARRAY] "uuid" "uuid" User 16;
    3220 PG_LSN [3221 PG_LSN_ARRAY] "pg_lsn" "pg_lsn" User 8;
    3500 ANYENUM "anyenum" "anyenum" Pseudo 4;
    3614 TSVECTOR [3643 TSVECTOR_ARRAY] "tsvector" "tsvector" User -1;
    3615 TSQUERY [3645 TSQUERY_ARRAY] "tsquery" "tsquery" User -1;
    3734 REGCONFIG [3735 REGCONFIG_ARRAY] "regconfig" "regconfig" Numeric 4;
    3769 REGDICTIONARY [3770 REGDICTIONARY_ARRAY] "regdictionary" "regdictionary" Numeric 4;
    3802 JSONB [3807 JSONB_ARRAY] "jsonb" "jsonb" User -1;
    3831 ANYRANGE "anyrange" "anyrange" Pseudo -1;
    3838 EVENT_TRIGGER "event_trigger" "event_trigger" Pseudo 4;
    3904 INT4RANGE [3905 INT4RANGE_ARRAY] "int4range" "int4range" Range -1;
    3906 NUMRANGE [3907 NUMRANGE_ARRAY] "numrange" "numrange" Range -1;
    3908 TSRANGE [3909 TSRANGE_ARRAY] "tsrange" "tsrange" Range -1;
    3910 TSTZRANGE [3911 TSTZRANGE_ARRAY] "tstzrange" "tstzrange" Range -1;
    3912 DATERANGE [3913 DATERANGE_ARRAY] "daterange" "daterange" Range -1;
    3926 INT8RANGE [3927 INT8RANGE_ARRAY] "int8range" "int8range" Range -1;
    4072 JSONPATH [4073 JSONPATH_ARRAY] "jsonpath" "jsonpath" User -1;
    4089 REGNAMESPACE [4090 REGNAMESPACE_ARRAY] "regnamespace" "regnamespace" Numeric 4;
    4096 REGROLE [4097 REGROLE_ARRAY] "regrole" "regrole" Numeric 4;
    4191 REGCOLLATION [4192 REGCOLLATION_ARRAY] "regcollation" "regcollation" Numeric 4;
    4451 INT4MULTIRANGE [6150 INT4MULTIRANGE_ARRAY] "int4multirange" "int4multirange" Range -1;
    4532 NUMMULTIRANGE [6151 NUMMULTIRANGE_ARRAY] "nummultirange" "nummultirange" Range -1;
    4533 TSMULTIRANGE [6152 TSMULTIRANGE_ARRAY] "tsmultirange" "tsmultirange" Range -1;
    4534 TSTZMULTIRANGE [6153 TSTZMULTIRANGE_ARRAY] "tstzmultirange" "tstzmultirange" Range -1;
    4535 DATEMULTIRANGE [6155 DATEMULTIRANGE_ARRAY] "datemultirange" "datemultirange" Range -1;
    4536 INT8MULTIRANGE [6157 INT8MULTIRANGE_ARRAY] "int8multirange" "int8multirange" Range -1;
    4537 ANYMULTIRANGE "anymultirange" "anymultirange" Pseudo -1;
    4538 ANYCOMPATIBLEMULTIRANGE "anycompatiblemultirange" "anycompatiblemultirange" Pseudo -1;
    5069 XID8 [271 XID8_ARRAY] "xid8" "xid8" User 8;
    5077 ANYCOMPATIBLE "anycompatible" "anycompatible" Pseudo 4;
    5078 ANYCOMPATIBLEARRAY "anycompatiblearray" "anycompatiblearray" Pseudo -1;
    5079 ANYCOMPATIBLENONARRAY "anycompatiblenonarray" "anycompatiblenonarray" Pseudo 4;
    5080 ANYCOMPATIBLERANGE "anycompatiblerange" "anycompatiblerange" Pseudo -1;
    9000 CITEXT [9001 CITEXT_ARRAY] "citext" "citext" String -1;
    9002 VECTOR [9003 VECTOR_ARRAY] "vector" "vector" User -1;
    9004 HALFVEC [9005 HALFVEC_ARRAY] "halfvec" "halfvec" User -1;
    9006 SPARSEVEC [9007 SPARSEVEC_ARRAY] "sparsevec" "sparsevec" User -1;
    9008 GEOMETRY [9009 GEOMETRY_ARRAY] "geometry" "geometry" User -1;
    9010 GEOGRAPHY [9011 GEOGRAPHY_ARRAY] "geography" "geography" User -1;
    9012 HSTORE [9013 HSTORE_ARRAY] "hstore" "hstore" User -1;
    9014 LTREE [9015 LTREE_ARRAY] "ltree" "ltree" User -1;
    9016 CUBE [9017 CUBE_ARRAY] "cube" "cube" User -1;
    9018 LQUERY [9019 LQUERY_ARRAY] "lquery" "lquery" User -1;
    9020 LTXTQUERY [9021 LTXTQUERY_ARRAY] "ltxtquery" "ltxtquery" User -1;
    9040 BOX2D [9041 BOX2D_ARRAY] "box2d" "box2d" User 65;
}
