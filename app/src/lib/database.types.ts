export type Json =
  | string
  | number
  | boolean
  | null
  | { [key: string]: Json | undefined }
  | Json[];

export type Database = {
  graphql_public: {
    Tables: {
      [_ in never]: never;
    };
    Views: {
      [_ in never]: never;
    };
    Functions: {
      graphql: {
        Args: {
          extensions?: Json;
          operationName?: string;
          query?: string;
          variables?: Json;
        };
        Returns: Json;
      };
    };
    Enums: {
      [_ in never]: never;
    };
    CompositeTypes: {
      [_ in never]: never;
    };
  };
  public: {
    Tables: {
      chat_messages: {
        Row: {
          answer: string;
          created_at: string;
          id: number;
          links: Json;
          owner_id: string;
          question: string;
          save_id: string | null;
          understood: string | null;
        };
        Insert: {
          answer: string;
          created_at?: string;
          id?: never;
          links?: Json;
          owner_id?: string;
          question: string;
          save_id?: string | null;
          understood?: string | null;
        };
        Update: {
          answer?: string;
          created_at?: string;
          id?: never;
          links?: Json;
          owner_id?: string;
          question?: string;
          save_id?: string | null;
          understood?: string | null;
        };
        Relationships: [
          {
            foreignKeyName: "chat_messages_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "chat_messages_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "chat_messages_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "chat_messages_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      closed_year_costs: {
        Row: {
          cost: number;
          owner_id: string;
          property_id: string;
          year: number;
        };
        Insert: {
          cost: number;
          owner_id: string;
          property_id: string;
          year: number;
        };
        Update: {
          cost?: number;
          owner_id?: string;
          property_id?: string;
          year?: number;
        };
        Relationships: [
          {
            foreignKeyName: "closed_year_costs_owner_id_year_fkey";
            columns: ["owner_id", "year"];
            isOneToOne: false;
            referencedRelation: "closed_years";
            referencedColumns: ["owner_id", "year"];
          },
        ];
      };
      closed_years: {
        Row: {
          closed_on: string;
          owner_id: string;
          year: number;
        };
        Insert: {
          closed_on?: string;
          owner_id: string;
          year: number;
        };
        Update: {
          closed_on?: string;
          owner_id?: string;
          year?: number;
        };
        Relationships: [
          {
            foreignKeyName: "closed_years_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "closed_years_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "closed_years_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "closed_years_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      contact_messages: {
        Row: {
          created_at: string;
          email: string;
          id: string;
          message: string;
          name: string;
          phone: string | null;
          topic: Database["public"]["Enums"]["message_topic"];
        };
        Insert: {
          created_at?: string;
          email: string;
          id?: string;
          message: string;
          name: string;
          phone?: string | null;
          topic: Database["public"]["Enums"]["message_topic"];
        };
        Update: {
          created_at?: string;
          email?: string;
          id?: string;
          message?: string;
          name?: string;
          phone?: string | null;
          topic?: Database["public"]["Enums"]["message_topic"];
        };
        Relationships: [];
      };
      deals: {
        Row: {
          client_name: string;
          client_phone: string | null;
          commission_percent: number;
          created_at: string;
          expected_on: string | null;
          id: string;
          kind: Database["public"]["Enums"]["deal_kind"];
          notes: string | null;
          owner_id: string;
          property_id: string | null;
          stage: Database["public"]["Enums"]["deal_stage"];
          title: string;
          value: number;
          version: number;
        };
        Insert: {
          client_name: string;
          client_phone?: string | null;
          commission_percent?: number;
          created_at?: string;
          expected_on?: string | null;
          id?: string;
          kind: Database["public"]["Enums"]["deal_kind"];
          notes?: string | null;
          owner_id?: string;
          property_id?: string | null;
          stage?: Database["public"]["Enums"]["deal_stage"];
          title: string;
          value: number;
          version?: number;
        };
        Update: {
          client_name?: string;
          client_phone?: string | null;
          commission_percent?: number;
          created_at?: string;
          expected_on?: string | null;
          id?: string;
          kind?: Database["public"]["Enums"]["deal_kind"];
          notes?: string | null;
          owner_id?: string;
          property_id?: string | null;
          stage?: Database["public"]["Enums"]["deal_stage"];
          title?: string;
          value?: number;
          version?: number;
        };
        Relationships: [
          {
            foreignKeyName: "deals_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "deals_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "deals_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "deals_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "deals_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "deals_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "deals_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "deals_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      deposit_entries: {
        Row: {
          amount: number;
          created_at: string;
          entered_on: string;
          id: string;
          kind: Database["public"]["Enums"]["deposit_kind"];
          note: string | null;
          reverses: string | null;
          tenancy_id: string;
        };
        Insert: {
          amount: number;
          created_at?: string;
          entered_on: string;
          id?: string;
          kind: Database["public"]["Enums"]["deposit_kind"];
          note?: string | null;
          reverses?: string | null;
          tenancy_id: string;
        };
        Update: {
          amount?: number;
          created_at?: string;
          entered_on?: string;
          id?: string;
          kind?: Database["public"]["Enums"]["deposit_kind"];
          note?: string | null;
          reverses?: string | null;
          tenancy_id?: string;
        };
        Relationships: [
          {
            foreignKeyName: "deposit_entries_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancies";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "deposit_entries_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      discarded_files: {
        Row: {
          bucket: string;
          discarded_by: string;
          path: string;
        };
        Insert: {
          bucket: string;
          discarded_by: string;
          path: string;
        };
        Update: {
          bucket?: string;
          discarded_by?: string;
          path?: string;
        };
        Relationships: [];
      };
      documents: {
        Row: {
          created_at: string;
          expires_on: string | null;
          id: string;
          keeper_id: string;
          kind: Database["public"]["Enums"]["document_kind"];
          owner_id: string;
          path: string;
          property_id: string | null;
          title: string;
          version: number;
        };
        Insert: {
          created_at?: string;
          expires_on?: string | null;
          id?: string;
          keeper_id?: string;
          kind: Database["public"]["Enums"]["document_kind"];
          owner_id?: string;
          path: string;
          property_id?: string | null;
          title: string;
          version?: number;
        };
        Update: {
          created_at?: string;
          expires_on?: string | null;
          id?: string;
          keeper_id?: string;
          kind?: Database["public"]["Enums"]["document_kind"];
          owner_id?: string;
          path?: string;
          property_id?: string | null;
          title?: string;
          version?: number;
        };
        Relationships: [
          {
            foreignKeyName: "documents_keeper_id_fkey";
            columns: ["keeper_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "documents_keeper_id_fkey";
            columns: ["keeper_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "documents_keeper_id_fkey";
            columns: ["keeper_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "documents_keeper_id_fkey";
            columns: ["keeper_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "documents_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "documents_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "documents_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "documents_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      duties: {
        Row: {
          completed_on: string | null;
          due_on: string;
          id: string;
          kind: Database["public"]["Enums"]["duty_kind"] | null;
          lease_id: string | null;
          property_id: string;
          repeats_yearly: boolean;
          title: string;
          version: number;
        };
        Insert: {
          completed_on?: string | null;
          due_on: string;
          id?: string;
          kind?: Database["public"]["Enums"]["duty_kind"] | null;
          lease_id?: string | null;
          property_id: string;
          repeats_yearly?: boolean;
          title: string;
          version?: number;
        };
        Update: {
          completed_on?: string | null;
          due_on?: string;
          id?: string;
          kind?: Database["public"]["Enums"]["duty_kind"] | null;
          lease_id?: string | null;
          property_id?: string;
          repeats_yearly?: boolean;
          title?: string;
          version?: number;
        };
        Relationships: [
          {
            foreignKeyName: "duties_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "lease_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "duties_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["lease_id"];
          },
          {
            foreignKeyName: "duties_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "leases";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "duties_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "duties_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "duties_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "duties_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      enquiries: {
        Row: {
          created_at: string;
          email: string;
          handled: boolean;
          id: string;
          message: string;
          name: string;
          phone: string | null;
          property_id: string;
        };
        Insert: {
          created_at?: string;
          email: string;
          handled?: boolean;
          id?: string;
          message: string;
          name: string;
          phone?: string | null;
          property_id: string;
        };
        Update: {
          created_at?: string;
          email?: string;
          handled?: boolean;
          id?: string;
          message?: string;
          name?: string;
          phone?: string | null;
          property_id?: string;
        };
        Relationships: [
          {
            foreignKeyName: "enquiries_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "enquiries_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "enquiries_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "enquiries_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      leases: {
        Row: {
          created_at: string;
          deposit: number;
          deposit_refunded: number;
          ends_on: string;
          id: string;
          invite_code: string;
          monthly_rent: number;
          property_id: string;
          starts_on: string;
          tenancy_id: string;
          tenant_email: string | null;
          tenant_id: string | null;
          tenant_kind: Database["public"]["Enums"]["tenant_kind"];
          tenant_name: string;
          tenant_phone: string | null;
          version: number;
        };
        Insert: {
          created_at?: string;
          deposit?: number;
          deposit_refunded?: number;
          ends_on: string;
          id?: string;
          invite_code?: string;
          monthly_rent: number;
          property_id: string;
          starts_on: string;
          tenancy_id?: string;
          tenant_email?: string | null;
          tenant_id?: string | null;
          tenant_kind?: Database["public"]["Enums"]["tenant_kind"];
          tenant_name: string;
          tenant_phone?: string | null;
          version?: number;
        };
        Update: {
          created_at?: string;
          deposit?: number;
          deposit_refunded?: number;
          ends_on?: string;
          id?: string;
          invite_code?: string;
          monthly_rent?: number;
          property_id?: string;
          starts_on?: string;
          tenancy_id?: string;
          tenant_email?: string | null;
          tenant_id?: string | null;
          tenant_kind?: Database["public"]["Enums"]["tenant_kind"];
          tenant_name?: string;
          tenant_phone?: string | null;
          version?: number;
        };
        Relationships: [
          {
            foreignKeyName: "leases_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "leases_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancies";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      ledger_entries: {
        Row: {
          amount: number;
          category: Database["public"]["Enums"]["ledger_category"];
          entered_on: string;
          id: string;
          note: string | null;
          property_id: string;
          reverses: string | null;
          version: number;
        };
        Insert: {
          amount: number;
          category: Database["public"]["Enums"]["ledger_category"];
          entered_on: string;
          id?: string;
          note?: string | null;
          property_id: string;
          reverses?: string | null;
          version?: number;
        };
        Update: {
          amount?: number;
          category?: Database["public"]["Enums"]["ledger_category"];
          entered_on?: string;
          id?: string;
          note?: string | null;
          property_id?: string;
          reverses?: string | null;
          version?: number;
        };
        Relationships: [
          {
            foreignKeyName: "ledger_entries_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "ledger_entries_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "ledger_entries_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "ledger_entries_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      letting_rules: {
        Row: {
          effective_from: string;
          id: string;
          key: Database["public"]["Enums"]["rule_key"];
          owner_id: string | null;
          value: number;
        };
        Insert: {
          effective_from: string;
          id?: string;
          key: Database["public"]["Enums"]["rule_key"];
          owner_id?: string | null;
          value: number;
        };
        Update: {
          effective_from?: string;
          id?: string;
          key?: Database["public"]["Enums"]["rule_key"];
          owner_id?: string | null;
          value?: number;
        };
        Relationships: [
          {
            foreignKeyName: "letting_rules_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "letting_rules_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "letting_rules_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "letting_rules_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      maintenance_requests: {
        Row: {
          cost: number | null;
          cost_on: string | null;
          created_at: string;
          description: string | null;
          id: string;
          photo_paths: string[];
          priority: Database["public"]["Enums"]["request_priority"];
          property_id: string;
          raised_by: string | null;
          resolved_on: string | null;
          status: Database["public"]["Enums"]["request_status"];
          title: string;
          version: number;
        };
        Insert: {
          cost?: number | null;
          cost_on?: string | null;
          created_at?: string;
          description?: string | null;
          id?: string;
          photo_paths?: string[];
          priority?: Database["public"]["Enums"]["request_priority"];
          property_id: string;
          raised_by?: string | null;
          resolved_on?: string | null;
          status?: Database["public"]["Enums"]["request_status"];
          title: string;
          version?: number;
        };
        Update: {
          cost?: number | null;
          cost_on?: string | null;
          created_at?: string;
          description?: string | null;
          id?: string;
          photo_paths?: string[];
          priority?: Database["public"]["Enums"]["request_priority"];
          property_id?: string;
          raised_by?: string | null;
          resolved_on?: string | null;
          status?: Database["public"]["Enums"]["request_status"];
          title?: string;
          version?: number;
        };
        Relationships: [
          {
            foreignKeyName: "maintenance_requests_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "maintenance_requests_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_raised_by_fkey";
            columns: ["raised_by"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_raised_by_fkey";
            columns: ["raised_by"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "maintenance_requests_raised_by_fkey";
            columns: ["raised_by"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_raised_by_fkey";
            columns: ["raised_by"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      newsletter_subscribers: {
        Row: {
          created_at: string;
          email: string;
        };
        Insert: {
          created_at?: string;
          email: string;
        };
        Update: {
          created_at?: string;
          email?: string;
        };
        Relationships: [];
      };
      plans: {
        Row: {
          document_limit: number | null;
          id: string;
          monthly_price: number;
          name: string;
          property_limit: number | null;
          summary: string;
          user_type: Database["public"]["Enums"]["user_type"] | null;
        };
        Insert: {
          document_limit?: number | null;
          id: string;
          monthly_price: number;
          name: string;
          property_limit?: number | null;
          summary: string;
          user_type?: Database["public"]["Enums"]["user_type"] | null;
        };
        Update: {
          document_limit?: number | null;
          id?: string;
          monthly_price?: number;
          name?: string;
          property_limit?: number | null;
          summary?: string;
          user_type?: Database["public"]["Enums"]["user_type"] | null;
        };
        Relationships: [];
      };
      profiles: {
        Row: {
          avatar_path: string | null;
          bio: string | null;
          city: string | null;
          company: string | null;
          created_at: string;
          full_name: string;
          id: string;
          pan: string | null;
          phone: string | null;
          plan_id: string;
          rera_number: string | null;
          upi_id: string | null;
          user_type: Database["public"]["Enums"]["user_type"];
          user_type_chosen: boolean;
          version: number;
        };
        Insert: {
          avatar_path?: string | null;
          bio?: string | null;
          city?: string | null;
          company?: string | null;
          created_at?: string;
          full_name?: string;
          id: string;
          pan?: string | null;
          phone?: string | null;
          plan_id?: string;
          rera_number?: string | null;
          upi_id?: string | null;
          user_type?: Database["public"]["Enums"]["user_type"];
          user_type_chosen?: boolean;
          version?: number;
        };
        Update: {
          avatar_path?: string | null;
          bio?: string | null;
          city?: string | null;
          company?: string | null;
          created_at?: string;
          full_name?: string;
          id?: string;
          pan?: string | null;
          phone?: string | null;
          plan_id?: string;
          rera_number?: string | null;
          upi_id?: string | null;
          user_type?: Database["public"]["Enums"]["user_type"];
          user_type_chosen?: boolean;
          version?: number;
        };
        Relationships: [
          {
            foreignKeyName: "profiles_plan_id_fkey";
            columns: ["plan_id"];
            isOneToOne: false;
            referencedRelation: "plans";
            referencedColumns: ["id"];
          },
        ];
      };
      properties: {
        Row: {
          address: string | null;
          area_sqft: number | null;
          asking_price: number | null;
          bedrooms: number | null;
          city: string;
          created_at: string;
          current_value: number | null;
          description: string | null;
          id: string;
          listed_for: Database["public"]["Enums"]["listing_kind"] | null;
          locality: string | null;
          manager_id: string | null;
          name: string;
          owner_id: string;
          property_type: Database["public"]["Enums"]["property_type"];
          purchase_price: number | null;
          purchased_on: string | null;
          stamp_duty: number | null;
          state: string | null;
          version: number;
        };
        Insert: {
          address?: string | null;
          area_sqft?: number | null;
          asking_price?: number | null;
          bedrooms?: number | null;
          city: string;
          created_at?: string;
          current_value?: number | null;
          description?: string | null;
          id?: string;
          listed_for?: Database["public"]["Enums"]["listing_kind"] | null;
          locality?: string | null;
          manager_id?: string | null;
          name: string;
          owner_id?: string;
          property_type: Database["public"]["Enums"]["property_type"];
          purchase_price?: number | null;
          purchased_on?: string | null;
          stamp_duty?: number | null;
          state?: string | null;
          version?: number;
        };
        Update: {
          address?: string | null;
          area_sqft?: number | null;
          asking_price?: number | null;
          bedrooms?: number | null;
          city?: string;
          created_at?: string;
          current_value?: number | null;
          description?: string | null;
          id?: string;
          listed_for?: Database["public"]["Enums"]["listing_kind"] | null;
          locality?: string | null;
          manager_id?: string | null;
          name?: string;
          owner_id?: string;
          property_type?: Database["public"]["Enums"]["property_type"];
          purchase_price?: number | null;
          purchased_on?: string | null;
          stamp_duty?: number | null;
          state?: string | null;
          version?: number;
        };
        Relationships: [
          {
            foreignKeyName: "properties_manager_id_fkey";
            columns: ["manager_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_manager_id_fkey";
            columns: ["manager_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "properties_manager_id_fkey";
            columns: ["manager_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_manager_id_fkey";
            columns: ["manager_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      property_photos: {
        Row: {
          id: number;
          path: string;
          property_id: string;
          save_id: string | null;
        };
        Insert: {
          id?: never;
          path: string;
          property_id: string;
          save_id?: string | null;
        };
        Update: {
          id?: never;
          path?: string;
          property_id?: string;
          save_id?: string | null;
        };
        Relationships: [
          {
            foreignKeyName: "property_photos_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "property_photos_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "property_photos_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "property_photos_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      receipt_shares: {
        Row: {
          amount: number;
          due_key: string;
          receipt_id: string;
        };
        Insert: {
          amount: number;
          due_key: string;
          receipt_id: string;
        };
        Update: {
          amount?: number;
          due_key?: string;
          receipt_id?: string;
        };
        Relationships: [
          {
            foreignKeyName: "receipt_shares_receipt_id_fkey";
            columns: ["receipt_id"];
            isOneToOne: false;
            referencedRelation: "receipts";
            referencedColumns: ["id"];
          },
        ];
      };
      receipts: {
        Row: {
          amount: number;
          bank_line: string | null;
          cancelled_because: string | null;
          cancelled_on: string | null;
          covers_from: string | null;
          covers_other: string | null;
          covers_to: string | null;
          created_at: string;
          id: string;
          landlord_name: string;
          landlord_pan: string | null;
          method: Database["public"]["Enums"]["payment_method"];
          needs_pan: boolean;
          needs_stamp: boolean;
          number: number;
          owner_id: string;
          paid_on: string;
          property: string;
          reference: string | null;
          tax_deducted: number;
          tenancy_id: string;
          tenant_name: string;
        };
        Insert: {
          amount: number;
          bank_line?: string | null;
          cancelled_because?: string | null;
          cancelled_on?: string | null;
          covers_from?: string | null;
          covers_other?: string | null;
          covers_to?: string | null;
          created_at?: string;
          id: string;
          landlord_name: string;
          landlord_pan?: string | null;
          method: Database["public"]["Enums"]["payment_method"];
          needs_pan: boolean;
          needs_stamp: boolean;
          number: number;
          owner_id: string;
          paid_on: string;
          property: string;
          reference?: string | null;
          tax_deducted: number;
          tenancy_id: string;
          tenant_name: string;
        };
        Update: {
          amount?: number;
          bank_line?: string | null;
          cancelled_because?: string | null;
          cancelled_on?: string | null;
          covers_from?: string | null;
          covers_other?: string | null;
          covers_to?: string | null;
          created_at?: string;
          id?: string;
          landlord_name?: string;
          landlord_pan?: string | null;
          method?: Database["public"]["Enums"]["payment_method"];
          needs_pan?: boolean;
          needs_stamp?: boolean;
          number?: number;
          owner_id?: string;
          paid_on?: string;
          property?: string;
          reference?: string | null;
          tax_deducted?: number;
          tenancy_id?: string;
          tenant_name?: string;
        };
        Relationships: [
          {
            foreignKeyName: "receipts_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "receipts_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "receipts_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "receipts_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      reminders: {
        Row: {
          amount: number;
          due_on: string;
          sent_on: string;
          stage: Database["public"]["Enums"]["reminder_stage"];
          tenancy_id: string;
        };
        Insert: {
          amount: number;
          due_on: string;
          sent_on?: string;
          stage: Database["public"]["Enums"]["reminder_stage"];
          tenancy_id: string;
        };
        Update: {
          amount?: number;
          due_on?: string;
          sent_on?: string;
          stage?: Database["public"]["Enums"]["reminder_stage"];
          tenancy_id?: string;
        };
        Relationships: [
          {
            foreignKeyName: "reminders_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancies";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "reminders_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      rent_payments: {
        Row: {
          amount: number;
          bank_line: string | null;
          id: string;
          lease_id: string;
          method: Database["public"]["Enums"]["payment_method"];
          paid_on: string;
          receipt_number: number;
          reference: string | null;
          tax_deducted: number;
        };
        Insert: {
          amount: number;
          bank_line?: string | null;
          id?: string;
          lease_id: string;
          method: Database["public"]["Enums"]["payment_method"];
          paid_on: string;
          receipt_number?: number;
          reference?: string | null;
          tax_deducted?: number;
        };
        Update: {
          amount?: number;
          bank_line?: string | null;
          id?: string;
          lease_id?: string;
          method?: Database["public"]["Enums"]["payment_method"];
          paid_on?: string;
          receipt_number?: number;
          reference?: string | null;
          tax_deducted?: number;
        };
        Relationships: [
          {
            foreignKeyName: "rent_payments_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "lease_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "rent_payments_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["lease_id"];
          },
          {
            foreignKeyName: "rent_payments_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "leases";
            referencedColumns: ["id"];
          },
        ];
      };
      rent_terms: {
        Row: {
          effective_from: string;
          lease_id: string;
          monthly_rent: number;
        };
        Insert: {
          effective_from: string;
          lease_id: string;
          monthly_rent: number;
        };
        Update: {
          effective_from?: string;
          lease_id?: string;
          monthly_rent?: number;
        };
        Relationships: [
          {
            foreignKeyName: "rent_terms_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "lease_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "rent_terms_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["lease_id"];
          },
          {
            foreignKeyName: "rent_terms_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "leases";
            referencedColumns: ["id"];
          },
        ];
      };
      tenancies: {
        Row: {
          charged_through: string;
          id: string;
          joined_at: string | null;
          property_id: string;
          repairs_changed_at: string | null;
          sends_reminders: boolean;
        };
        Insert: {
          charged_through?: string;
          id: string;
          joined_at?: string | null;
          property_id: string;
          repairs_changed_at?: string | null;
          sends_reminders?: boolean;
        };
        Update: {
          charged_through?: string;
          id?: string;
          joined_at?: string | null;
          property_id?: string;
          repairs_changed_at?: string | null;
          sends_reminders?: boolean;
        };
        Relationships: [
          {
            foreignKeyName: "tenancies_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "tenancies_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "tenancies_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "tenancies_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      tenancy_charges: {
        Row: {
          amount: number;
          created_at: string;
          due_on: string | null;
          entered_on: string;
          id: string;
          kind: Database["public"]["Enums"]["charge_kind"];
          lease_id: string | null;
          note: string | null;
          period_ends_on: string | null;
          reverses: string | null;
          tenancy_id: string;
        };
        Insert: {
          amount: number;
          created_at?: string;
          due_on?: string | null;
          entered_on: string;
          id?: string;
          kind: Database["public"]["Enums"]["charge_kind"];
          lease_id?: string | null;
          note?: string | null;
          period_ends_on?: string | null;
          reverses?: string | null;
          tenancy_id: string;
        };
        Update: {
          amount?: number;
          created_at?: string;
          due_on?: string | null;
          entered_on?: string;
          id?: string;
          kind?: Database["public"]["Enums"]["charge_kind"];
          lease_id?: string | null;
          note?: string | null;
          period_ends_on?: string | null;
          reverses?: string | null;
          tenancy_id?: string;
        };
        Relationships: [
          {
            foreignKeyName: "tenancy_charges_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancies";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "tenancy_charges_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["id"];
          },
        ];
      };
      testimonials: {
        Row: {
          created_at: string;
          id: string;
          image: string | null;
          location: string | null;
          name: string;
          properties: string | null;
          rating: number;
          role: string;
          testimonial: string;
        };
        Insert: {
          created_at?: string;
          id?: string;
          image?: string | null;
          location?: string | null;
          name: string;
          properties?: string | null;
          rating: number;
          role: string;
          testimonial: string;
        };
        Update: {
          created_at?: string;
          id?: string;
          image?: string | null;
          location?: string | null;
          name?: string;
          properties?: string | null;
          rating?: number;
          role?: string;
          testimonial?: string;
        };
        Relationships: [];
      };
    };
    Views: {
      agents: {
        Row: {
          avatar_path: string | null;
          bio: string | null;
          city: string | null;
          company: string | null;
          full_name: string | null;
          id: string | null;
          listing_count: number | null;
          phone: string | null;
          rera_number: string | null;
          user_type: Database["public"]["Enums"]["user_type"] | null;
        };
        Insert: {
          avatar_path?: string | null;
          bio?: string | null;
          city?: string | null;
          company?: string | null;
          full_name?: string | null;
          id?: string | null;
          listing_count?: never;
          phone?: string | null;
          rera_number?: string | null;
          user_type?: Database["public"]["Enums"]["user_type"] | null;
        };
        Update: {
          avatar_path?: string | null;
          bio?: string | null;
          city?: string | null;
          company?: string | null;
          full_name?: string | null;
          id?: string | null;
          listing_count?: never;
          phone?: string | null;
          rera_number?: string | null;
          user_type?: Database["public"]["Enums"]["user_type"] | null;
        };
        Relationships: [];
      };
      charges: {
        Row: {
          amount: number | null;
          created_at: string | null;
          due_on: string | null;
          entered_on: string | null;
          id: string | null;
          kind: Database["public"]["Enums"]["charge_kind"] | null;
          lease_id: string | null;
          note: string | null;
          period_ends_on: string | null;
          reverses: string | null;
          tenancy_id: string | null;
        };
        Relationships: [];
      };
      daily_cash_flow: {
        Row: {
          entered_on: string | null;
          net: number | null;
          property_id: string | null;
        };
        Relationships: [];
      };
      landlord_rules: {
        Row: {
          effective_from: string | null;
          id: string | null;
          key: Database["public"]["Enums"]["rule_key"] | null;
          landlord_name: string | null;
          owner_id: string | null;
          value: number | null;
        };
        Relationships: [
          {
            foreignKeyName: "letting_rules_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "letting_rules_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "letting_rules_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "letting_rules_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      lease_overview: {
        Row: {
          arrears: number | null;
          created_at: string | null;
          credit: number | null;
          deposit: number | null;
          deposit_refunded: number | null;
          ends_on: string | null;
          id: string | null;
          invite_code: string | null;
          landlord_is_non_resident: boolean | null;
          landlord_name: string | null;
          landlord_pan: string | null;
          monthly_rent: number | null;
          property_address: string | null;
          property_id: string | null;
          property_name: string | null;
          property_type: Database["public"]["Enums"]["property_type"] | null;
          starts_on: string | null;
          status: string | null;
          tenancy_id: string | null;
          tenant_email: string | null;
          tenant_id: string | null;
          tenant_kind: Database["public"]["Enums"]["tenant_kind"] | null;
          tenant_name: string | null;
          tenant_phone: string | null;
          total_paid: number | null;
        };
        Relationships: [
          {
            foreignKeyName: "leases_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "leases_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancies";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenancy_id_fkey";
            columns: ["tenancy_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      lease_parties: {
        Row: {
          account_contact: string | null;
          account_name: string | null;
          landlord_id: string | null;
          landlord_is_non_resident: boolean | null;
          landlord_name: string | null;
          landlord_pan: string | null;
          landlord_upi_id: string | null;
          lease_id: string | null;
          property_address: string | null;
          property_name: string | null;
          property_type: Database["public"]["Enums"]["property_type"] | null;
        };
        Relationships: [];
      };
      ledger: {
        Row: {
          amount: number | null;
          category: Database["public"]["Enums"]["ledger_category"] | null;
          entered_on: string | null;
          id: string | null;
          is_income: boolean | null;
          note: string | null;
          owner_id: string | null;
          property_id: string | null;
          property_name: string | null;
          source: string | null;
          tax_deducted: number | null;
        };
        Relationships: [
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      listings: {
        Row: {
          agent_id: string | null;
          area_sqft: number | null;
          asking_price: number | null;
          bedrooms: number | null;
          city: string | null;
          created_at: string | null;
          description: string | null;
          id: string | null;
          listed_by: string | null;
          listed_for: Database["public"]["Enums"]["listing_kind"] | null;
          lister_type: Database["public"]["Enums"]["user_type"] | null;
          locality: string | null;
          name: string | null;
          photo_paths: string[] | null;
          property_type: Database["public"]["Enums"]["property_type"] | null;
          state: string | null;
        };
        Relationships: [];
      };
      property_managers: {
        Row: {
          full_name: string | null;
          phone: string | null;
          property_id: string | null;
        };
        Relationships: [];
      };
      property_overview: {
        Row: {
          address: string | null;
          area_sqft: number | null;
          asking_price: number | null;
          bedrooms: number | null;
          city: string | null;
          cost: number | null;
          cover_path: string | null;
          created_at: string | null;
          current_value: number | null;
          description: string | null;
          id: string | null;
          listed_for: Database["public"]["Enums"]["listing_kind"] | null;
          locality: string | null;
          manager_id: string | null;
          monthly_rent: number | null;
          name: string | null;
          owner_id: string | null;
          property_type: Database["public"]["Enums"]["property_type"] | null;
          purchase_price: number | null;
          purchased_on: string | null;
          stamp_duty: number | null;
          state: string | null;
          tenant_name: string | null;
          version: number | null;
        };
        Relationships: [
          {
            foreignKeyName: "properties_manager_id_fkey";
            columns: ["manager_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_manager_id_fkey";
            columns: ["manager_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "properties_manager_id_fkey";
            columns: ["manager_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_manager_id_fkey";
            columns: ["manager_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "properties_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      rent_dues: {
        Row: {
          amount: number | null;
          due_on: string | null;
          lease_id: string | null;
          period_ends_on: string | null;
        };
        Relationships: [];
      };
      repairs: {
        Row: {
          cost: number | null;
          cost_on: string | null;
          created_at: string | null;
          description: string | null;
          id: string | null;
          photo_paths: string[] | null;
          priority: Database["public"]["Enums"]["request_priority"] | null;
          property_id: string | null;
          raised_by: string | null;
          resolved_on: string | null;
          status: Database["public"]["Enums"]["request_status"] | null;
          title: string | null;
        };
        Relationships: [
          {
            foreignKeyName: "maintenance_requests_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "maintenance_requests_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_raised_by_fkey";
            columns: ["raised_by"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_raised_by_fkey";
            columns: ["raised_by"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "maintenance_requests_raised_by_fkey";
            columns: ["raised_by"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "maintenance_requests_raised_by_fkey";
            columns: ["raised_by"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
        ];
      };
      tenancy_entries: {
        Row: {
          amount: number | null;
          created_at: string | null;
          due_on: string | null;
          entered_on: string | null;
          id: string | null;
          kind: string | null;
          note: string | null;
          period_ends_on: string | null;
          receipt_number: number | null;
          reverses: string | null;
          tenancy_id: string | null;
        };
        Relationships: [];
      };
      tenancy_overview: {
        Row: {
          account_contact: string | null;
          account_name: string | null;
          arrears: number | null;
          balance: number | null;
          credit: number | null;
          deposit_held: number | null;
          ends_on: string | null;
          id: string | null;
          invite_code: string | null;
          joined_at: string | null;
          landlord_id: string | null;
          landlord_is_non_resident: boolean | null;
          landlord_name: string | null;
          landlord_pan: string | null;
          landlord_upi_id: string | null;
          lease_id: string | null;
          lease_ids: string[] | null;
          monthly_rent: number | null;
          property_address: string | null;
          property_id: string | null;
          property_name: string | null;
          property_type: Database["public"]["Enums"]["property_type"] | null;
          sends_reminders: boolean | null;
          starts_on: string | null;
          status: string | null;
          tenant_email: string | null;
          tenant_id: string | null;
          tenant_kind: Database["public"]["Enums"]["tenant_kind"] | null;
          tenant_name: string | null;
          tenant_phone: string | null;
          total_charged: number | null;
          total_paid: number | null;
        };
        Relationships: [
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "lease_parties";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "leases_tenant_id_fkey";
            columns: ["tenant_id"];
            isOneToOne: false;
            referencedRelation: "tenancy_overview";
            referencedColumns: ["landlord_id"];
          },
          {
            foreignKeyName: "tenancies_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "listings";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "tenancies_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "properties";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "tenancies_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_managers";
            referencedColumns: ["property_id"];
          },
          {
            foreignKeyName: "tenancies_property_id_fkey";
            columns: ["property_id"];
            isOneToOne: false;
            referencedRelation: "property_overview";
            referencedColumns: ["id"];
          },
        ];
      };
    };
    Functions: {
      assign_manager: {
        Args: { manager_email: string; property: string };
        Returns: undefined;
      };
      cancel_payment: {
        Args: { payment: string; reason: string };
        Returns: undefined;
      };
      change_rent: {
        Args: { from_date: string; new_rent: number; tenancy: string };
        Returns: undefined;
      };
      claim_lease: { Args: { code: string }; Returns: undefined };
      close_year: { Args: { financial_year: number }; Returns: undefined };
      correct_payment: {
        Args: {
          amount: number;
          method: Database["public"]["Enums"]["payment_method"];
          paid_on: string;
          payment: string;
          reason: string;
          reference?: string;
          replacement: string;
          tax_deducted: number;
        };
        Returns: undefined;
      };
      end_tenancy: {
        Args: { last_day: string; tenancy: string };
        Returns: undefined;
      };
      monthly_cash_flow: {
        Args: { from_date: string; property?: string; to_date: string };
        Returns: {
          expenses: number;
          income: number;
          month: string;
        }[];
      };
      property_totals: {
        Args: { from_date: string; to_date: string };
        Returns: {
          expenses: number;
          income: number;
          loan_interest: number;
          property_id: string;
          property_tax: number;
          rent: number;
          tax_deducted: number;
        }[];
      };
      remove_tenant_account: {
        Args: { account: string; tenancy: string };
        Returns: undefined;
      };
      renew_lease: {
        Args: { lease: string; new_ends_on: string; new_rent: number };
        Returns: string;
      };
      reverse_entry: {
        Args: { entry: string; reason: string };
        Returns: undefined;
      };
      subscribe: { Args: { address: string }; Returns: undefined };
      tenancy_dues: {
        Args: { tenancy: string; through?: string };
        Returns: {
          amount: number;
          due_key: string;
          due_on: string;
          note: string;
          outstanding: number;
          period_ends_on: string;
        }[];
      };
      today: { Args: never; Returns: string };
      year_costs: {
        Args: { financial_year: number };
        Returns: {
          cost: number;
          owner_id: string;
          property_id: string;
        }[];
      };
    };
    Enums: {
      charge_kind: "rent" | "correction" | "fee" | "waiver" | "refund";
      deal_kind: "purchase" | "sale" | "letting";
      deal_stage:
        | "lead"
        | "site_visit"
        | "negotiation"
        | "documentation"
        | "won"
        | "lost";
      deposit_kind: "received" | "refunded" | "kept" | "applied";
      document_kind:
        | "sale_deed"
        | "encumbrance_certificate"
        | "occupancy_certificate"
        | "khata_or_patta"
        | "property_tax_receipt"
        | "rent_agreement"
        | "insurance_policy"
        | "other";
      duty_kind: "police_verification" | "registration";
      ledger_category:
        | "rent"
        | "other_income"
        | "repairs"
        | "property_tax"
        | "society_charges"
        | "insurance"
        | "loan_interest"
        | "brokerage"
        | "other_expense";
      listing_kind: "rent" | "sale";
      message_topic: "contact" | "demo";
      payment_method: "upi" | "bank_transfer" | "cheque" | "cash";
      property_type:
        | "apartment"
        | "villa"
        | "independent_house"
        | "office"
        | "shop"
        | "warehouse"
        | "plot";
      reminder_stage: "coming" | "due" | "overdue";
      request_priority: "low" | "normal" | "urgent";
      request_status: "open" | "in_progress" | "resolved";
      rule_key:
        | "receipt_pan_yearly_rent"
        | "revenue_stamp_cash"
        | "tds_monthly_rent"
        | "tds_individual_percent"
        | "tds_business_percent"
        | "tds_non_resident_percent"
        | "standard_deduction_percent"
        | "income_tax_percent"
        | "registration_months"
        | "deposit_home_months"
        | "deposit_commercial_months";
      tenant_kind: "individual" | "business";
      user_type:
        | "owner"
        | "nri_investor"
        | "agent"
        | "agency"
        | "tenant"
        | "property_manager";
    };
    CompositeTypes: {
      [_ in never]: never;
    };
  };
};

type DatabaseWithoutInternals = Omit<Database, "__InternalSupabase">;

type InSchema = { schema: keyof DatabaseWithoutInternals };

type Section<Schema, Key> = Schema extends keyof DatabaseWithoutInternals
  ? Key extends keyof DatabaseWithoutInternals[Schema]
    ? DatabaseWithoutInternals[Schema][Key]
    : never
  : never;

type Names<Schema, Key> = Key extends unknown
  ? keyof Section<Schema, Key>
  : never;

type NamesIn<Options, Key> = Options extends InSchema
  ? Names<Options["schema"], Key>
  : never;

type Member<Holder, Name> = Holder extends unknown
  ? Name extends keyof Holder
    ? Holder[Name]
    : never
  : never;

type Find<NameOrOptions, Name, Key> = NameOrOptions extends InSchema
  ? Member<Section<NameOrOptions["schema"], Key>, Name>
  : Member<Section<"public", Key>, NameOrOptions>;

export type Tables<
  NameOrOptions extends Names<"public", "Tables" | "Views"> | InSchema,
  Name extends NamesIn<NameOrOptions, "Tables" | "Views"> = never,
> = Member<Find<NameOrOptions, Name, "Tables" | "Views">, "Row">;

export type TablesInsert<
  NameOrOptions extends Names<"public", "Tables"> | InSchema,
  Name extends NamesIn<NameOrOptions, "Tables"> = never,
> = Member<Find<NameOrOptions, Name, "Tables">, "Insert">;

export type TablesUpdate<
  NameOrOptions extends Names<"public", "Tables"> | InSchema,
  Name extends NamesIn<NameOrOptions, "Tables"> = never,
> = Member<Find<NameOrOptions, Name, "Tables">, "Update">;

export type Enums<
  NameOrOptions extends Names<"public", "Enums"> | InSchema,
  Name extends NamesIn<NameOrOptions, "Enums"> = never,
> = Find<NameOrOptions, Name, "Enums">;

export type CompositeTypes<
  NameOrOptions extends Names<"public", "CompositeTypes"> | InSchema,
  Name extends NamesIn<NameOrOptions, "CompositeTypes"> = never,
> = Find<NameOrOptions, Name, "CompositeTypes">;

export const Constants = {
  graphql_public: {
    Enums: {},
  },
  public: {
    Enums: {
      charge_kind: ["rent", "correction", "fee", "waiver", "refund"],
      deal_kind: ["purchase", "sale", "letting"],
      deal_stage: [
        "lead",
        "site_visit",
        "negotiation",
        "documentation",
        "won",
        "lost",
      ],
      deposit_kind: ["received", "refunded", "kept", "applied"],
      document_kind: [
        "sale_deed",
        "encumbrance_certificate",
        "occupancy_certificate",
        "khata_or_patta",
        "property_tax_receipt",
        "rent_agreement",
        "insurance_policy",
        "other",
      ],
      duty_kind: ["police_verification", "registration"],
      ledger_category: [
        "rent",
        "other_income",
        "repairs",
        "property_tax",
        "society_charges",
        "insurance",
        "loan_interest",
        "brokerage",
        "other_expense",
      ],
      listing_kind: ["rent", "sale"],
      message_topic: ["contact", "demo"],
      payment_method: ["upi", "bank_transfer", "cheque", "cash"],
      property_type: [
        "apartment",
        "villa",
        "independent_house",
        "office",
        "shop",
        "warehouse",
        "plot",
      ],
      reminder_stage: ["coming", "due", "overdue"],
      request_priority: ["low", "normal", "urgent"],
      request_status: ["open", "in_progress", "resolved"],
      rule_key: [
        "receipt_pan_yearly_rent",
        "revenue_stamp_cash",
        "tds_monthly_rent",
        "tds_individual_percent",
        "tds_business_percent",
        "tds_non_resident_percent",
        "standard_deduction_percent",
        "income_tax_percent",
        "registration_months",
        "deposit_home_months",
        "deposit_commercial_months",
      ],
      tenant_kind: ["individual", "business"],
      user_type: [
        "owner",
        "nri_investor",
        "agent",
        "agency",
        "tenant",
        "property_manager",
      ],
    },
  },
} as const;
