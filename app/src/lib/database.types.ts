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
        };
        Insert: {
          answer: string;
          created_at?: string;
          id?: never;
          links?: Json;
          owner_id?: string;
          question: string;
        };
        Update: {
          answer?: string;
          created_at?: string;
          id?: never;
          links?: Json;
          owner_id?: string;
          question?: string;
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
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
      documents: {
        Row: {
          created_at: string;
          expires_on: string | null;
          id: string;
          kind: Database["public"]["Enums"]["document_kind"];
          owner_id: string;
          path: string;
          property_id: string | null;
          title: string;
        };
        Insert: {
          created_at?: string;
          expires_on?: string | null;
          id?: string;
          kind: Database["public"]["Enums"]["document_kind"];
          owner_id?: string;
          path: string;
          property_id?: string | null;
          title: string;
        };
        Update: {
          created_at?: string;
          expires_on?: string | null;
          id?: string;
          kind?: Database["public"]["Enums"]["document_kind"];
          owner_id?: string;
          path?: string;
          property_id?: string | null;
          title?: string;
        };
        Relationships: [
          {
            foreignKeyName: "documents_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "agents";
            referencedColumns: ["id"];
          },
          {
            foreignKeyName: "documents_owner_id_fkey";
            columns: ["owner_id"];
            isOneToOne: false;
            referencedRelation: "profiles";
            referencedColumns: ["id"];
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
          lease_id: string | null;
          property_id: string;
          repeats_yearly: boolean;
          title: string;
        };
        Insert: {
          completed_on?: string | null;
          due_on: string;
          id?: string;
          lease_id?: string | null;
          property_id: string;
          repeats_yearly?: boolean;
          title: string;
        };
        Update: {
          completed_on?: string | null;
          due_on?: string;
          id?: string;
          lease_id?: string | null;
          property_id?: string;
          repeats_yearly?: boolean;
          title?: string;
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
            foreignKeyName: "duties_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "rent_dues";
            referencedColumns: ["lease_id"];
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
          tenant_email: string | null;
          tenant_id: string | null;
          tenant_kind: Database["public"]["Enums"]["tenant_kind"];
          tenant_name: string;
          tenant_phone: string | null;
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
          tenant_email?: string | null;
          tenant_id?: string | null;
          tenant_kind?: Database["public"]["Enums"]["tenant_kind"];
          tenant_name: string;
          tenant_phone?: string | null;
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
          tenant_email?: string | null;
          tenant_id?: string | null;
          tenant_kind?: Database["public"]["Enums"]["tenant_kind"];
          tenant_name?: string;
          tenant_phone?: string | null;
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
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
        };
        Insert: {
          amount: number;
          category: Database["public"]["Enums"]["ledger_category"];
          entered_on: string;
          id?: string;
          note?: string | null;
          property_id: string;
        };
        Update: {
          amount?: number;
          category?: Database["public"]["Enums"]["ledger_category"];
          entered_on?: string;
          id?: string;
          note?: string | null;
          property_id?: string;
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
        ];
      };
      maintenance_requests: {
        Row: {
          cost: number | null;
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
        };
        Insert: {
          cost?: number | null;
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
        };
        Update: {
          cost?: number | null;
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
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
        };
        Insert: {
          document_limit?: number | null;
          id: string;
          monthly_price: number;
          name: string;
          property_limit?: number | null;
          summary: string;
        };
        Update: {
          document_limit?: number | null;
          id?: string;
          monthly_price?: number;
          name?: string;
          property_limit?: number | null;
          summary?: string;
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
          user_type: Database["public"]["Enums"]["user_type"];
          user_type_chosen: boolean;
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
          user_type?: Database["public"]["Enums"]["user_type"];
          user_type_chosen?: boolean;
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
          user_type?: Database["public"]["Enums"]["user_type"];
          user_type_chosen?: boolean;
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
        ];
      };
      property_photos: {
        Row: {
          id: number;
          path: string;
          property_id: string;
        };
        Insert: {
          id?: never;
          path: string;
          property_id: string;
        };
        Update: {
          id?: never;
          path?: string;
          property_id?: string;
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
      rent_payments: {
        Row: {
          amount: number;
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
          id?: string;
          lease_id: string;
          method: Database["public"]["Enums"]["payment_method"];
          paid_on: string;
          receipt_number?: never;
          reference?: string | null;
          tax_deducted?: number;
        };
        Update: {
          amount?: number;
          id?: string;
          lease_id?: string;
          method?: Database["public"]["Enums"]["payment_method"];
          paid_on?: string;
          receipt_number?: never;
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
          {
            foreignKeyName: "rent_payments_lease_id_fkey";
            columns: ["lease_id"];
            isOneToOne: false;
            referencedRelation: "rent_dues";
            referencedColumns: ["lease_id"];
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
      daily_cash_flow: {
        Row: {
          entered_on: string | null;
          net: number | null;
          property_id: string | null;
        };
        Relationships: [];
      };
      lease_overview: {
        Row: {
          arrears: number | null;
          created_at: string | null;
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
          },
        ];
      };
      lease_parties: {
        Row: {
          landlord_is_non_resident: boolean | null;
          landlord_name: string | null;
          landlord_pan: string | null;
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
          property_id: string | null;
          property_name: string | null;
          source: string | null;
          tax_deducted: number | null;
        };
        Relationships: [];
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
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
            referencedRelation: "profiles";
            referencedColumns: ["id"];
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
    };
    Functions: {
      assign_manager: {
        Args: { manager_email: string; property: string };
        Returns: undefined;
      };
      claim_lease: { Args: { code: string }; Returns: undefined };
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
      renew_lease: {
        Args: { lease: string; new_ends_on: string; new_rent: number };
        Returns: string;
      };
      subscribe: { Args: { address: string }; Returns: undefined };
      today: { Args: never; Returns: string };
    };
    Enums: {
      deal_kind: "purchase" | "sale" | "letting";
      deal_stage:
        | "lead"
        | "site_visit"
        | "negotiation"
        | "documentation"
        | "won"
        | "lost";
      document_kind:
        | "sale_deed"
        | "encumbrance_certificate"
        | "occupancy_certificate"
        | "khata_or_patta"
        | "property_tax_receipt"
        | "rent_agreement"
        | "insurance_policy"
        | "other";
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
      deal_kind: ["purchase", "sale", "letting"],
      deal_stage: [
        "lead",
        "site_visit",
        "negotiation",
        "documentation",
        "won",
        "lost",
      ],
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
